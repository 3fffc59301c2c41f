"""The table of cmdlets: their aliases, their parameters, and the function that does on paper what each does."""

from __future__ import annotations

from rulecue.core.records import Record
from rulecue.touches.powershell import effects
from rulecue.touches.powershell.binding import Bound, Signature
from rulecue.touches.programs.disk import Disk

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from rulecue.touches.powershell.values import Value


class Cmdlet(Record):
    # Returns the cmdlet's output.
    run: Callable[[Bound, Disk], list[Value]]
    signature: Signature


_PATH = "Path= LiteralPath|PSPath|LP="
_ITEMS = f"{_PATH} Filter= Include= Exclude= Force Credential="
_CONTENT = Signature(f"{_ITEMS} Value= PassThru", "Path Value", "NoNewline Encoding= AsByteStream Stream=")
_OUTPUT = "Path|FilePath= LiteralPath|PSPath|LP= InputObject= Encoding= Append"
_NEW_ITEM = "Path= Name= Value|Target= Force Credential="

CMDLETS = {
    "get-content": Cmdlet(
        effects.get_content,
        Signature(
            f"{_ITEMS} ReadCount= TotalCount|First|Head= Tail|Last=",
            "Path",
            "Raw Encoding= Delimiter= Wait AsByteStream Stream=",
        ),
    ),
    "select-string": Cmdlet(
        effects.select_string,
        Signature(
            f"{_PATH} Pattern= InputObject= Include= Exclude= Encoding= Context= Culture= SimpleMatch CaseSensitive "
            "Quiet List NotMatch AllMatches Raw NoEmphasis",
            "Pattern Path",
        ),
    ),
    "import-csv": Cmdlet(effects.get_content, Signature(f"{_PATH} Delimiter= Header= Encoding=", "Path Delimiter")),
    "set-content": Cmdlet(effects.set_content, _CONTENT),
    "add-content": Cmdlet(effects.add_content, _CONTENT),
    "clear-content": Cmdlet(effects.clear_content, Signature(_ITEMS, "Path")),
    "out-file": Cmdlet(
        effects.out_file, Signature(f"{_OUTPUT} Force NoClobber|NoOverwrite Width= NoNewline", "Path Encoding")
    ),
    "tee-object": Cmdlet(effects.tee_object, Signature(f"{_OUTPUT} Variable=", "Path")),
    "export-csv": Cmdlet(
        effects.export,
        Signature(f"{_PATH} InputObject= Encoding= Delimiter= Append Force NoTypeInformation|NTI", "Path Delimiter"),
    ),
    "export-clixml": Cmdlet(effects.export, Signature(f"{_PATH} InputObject= Encoding= Depth= Force", "Path")),
    "new-temporaryfile": Cmdlet(effects.new_temporary_file, Signature("")),
    "new-item": Cmdlet(effects.new_item, Signature(f"{_NEW_ITEM} ItemType|Type=", "Path")),
    "mkdir": Cmdlet(effects.make_folder, Signature(_NEW_ITEM, "Path")),
    "remove-item": Cmdlet(effects.remove_item, Signature(f"{_ITEMS} Recurse", "Path")),
    "copy-item": Cmdlet(
        effects.copy_item, Signature(f"{_ITEMS} Destination= Container Recurse PassThru", "Path Destination")
    ),
    "move-item": Cmdlet(effects.move_item, Signature(f"{_ITEMS} Destination= PassThru", "Path Destination")),
    "rename-item": Cmdlet(effects.rename_item, Signature(f"{_PATH} NewName= Force PassThru", "Path NewName")),
    "get-item": Cmdlet(effects.get_item, Signature(_ITEMS, "Path")),
    "resolve-path": Cmdlet(effects.get_item, Signature(_PATH, "Path")),
    "convert-path": Cmdlet(effects.get_item, Signature(_PATH, "Path")),
    "get-childitem": Cmdlet(
        effects.get_child_item,
        Signature(
            f"{_PATH} Filter= Include= Exclude= Recurse|s|r Depth= Force Name",
            "Path Filter",
            "File|af Directory|ad Hidden|ah|h Attributes=",
        ),
    ),
    "get-location": Cmdlet(effects.get_location, Signature("")),
    "join-path": Cmdlet(
        effects.join_path,
        Signature(
            "Path|PSPath= ChildPath= AdditionalChildPath= Resolve", "Path ChildPath", remaining="AdditionalChildPath"
        ),
    ),
    "split-path": Cmdlet(effects.split_path, Signature(f"{_PATH} Parent Leaf", "Path")),
    "out-null": Cmdlet(effects.nothing, Signature("InputObject=")),
    "out-string": Cmdlet(effects.out_string, Signature("Width= NoNewline")),
}
LOCATION = Signature(f"{_PATH} PassThru StackName=", "Path")

# Windows has all of these. Elsewhere `rm` or `cp` is the program, which is assumed where the cmdlet would refuse.
_ALIASES = {
    "get-content": "gc cat type",
    "select-string": "sls",
    "import-csv": "ipcsv",
    "set-content": "sc",
    "add-content": "ac",
    "clear-content": "clc",
    "tee-object": "tee",
    "export-csv": "epcsv",
    "new-item": "ni",
    "mkdir": "md",
    "remove-item": "ri rm del erase rd rmdir",
    "copy-item": "cpi cp copy",
    "move-item": "mi mv move",
    "rename-item": "rni ren",
    "get-item": "gi",
    "resolve-path": "rvpa",
    "convert-path": "cvpa",
    "get-childitem": "gci ls dir",
    "get-location": "gl pwd",
    "set-location": "sl cd chdir",
    "push-location": "pushd",
    "pop-location": "popd",
    "write-output": "echo write",
    "foreach-object": "% foreach",
    "where-object": "? where",
    "select-object": "select",
    "sort-object": "sort",
    "measure-object": "measure",
    "group-object": "group",
    "format-table": "ft",
    "format-list": "fl",
    "get-command": "gcm",
    "get-member": "gm",
    "invoke-expression": "iex",
    "invoke-command": "icm",
}
FULL_NAMES = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}

# The starts of the names of cmdlets that change no file.
HARMLESS = (
    "get-",
    "test-",
    "select-",
    "where-",
    "sort-",
    "group-",
    "measure-",
    "compare-",
    "format-",
    "write-",
    "convert",
    "resolve-",
    "split-",
    "join-",
    "out-host",
    "out-string",
    "start-sleep",
    "set-strictmode",
    "set-executionpolicy",
    "new-guid",
    "new-object",
    "clear-host",
)
# Cmdlets whose output is unknown, but no path.
GIVE_A_WORD = ("get-date", "get-random", "new-guid")
