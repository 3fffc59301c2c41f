"""import-linter holds the layers between folders. This holds the modules inside them."""

import graphlib

import grimp


def test_no_modules_import_each_other_in_a_circle():
    graph = grimp.build_graph("rulecue", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) - {module} for module in graph.modules}

    # A circle raises CycleError, which names its modules.
    order = list(graphlib.TopologicalSorter(imports).static_order())

    assert order.index("rulecue.core.events") < order.index("rulecue.hook.pipeline")
