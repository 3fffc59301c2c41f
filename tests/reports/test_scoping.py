"""Where each layer is found, in projects laid out in many ways. Only file names and specs are given."""

import bracex
import pytest

from rulecue.reports.scoping import covering
from rulecue.reports.scoping.proposals import propose
from rulecue.reports.scoping.specs import Spec
from rulecue.rules.formats import ANCHORED
from rulecue.rules.globs import best_match
from rulecue.rules.parse.glob_compiler import compile_pattern

TEMPLATE = (
    "# Title\n\n> About this project.\n\n## Overview\n\n<!-- Say how, as in src/app/ -->\n\n(To be filled by the team)"
)
TOOLING = ".trellis/scripts/{task,common/git}.py .claude/hooks/start.py .opencode/plugin/start.js README.md"


def expand(names):
    return {path for name in names.split() for path in bracex.expand(name)}


def matching(patterns, files):
    compiled = [compile_pattern(pattern, 1, ANCHORED) for pattern in patterns]
    return {path for path in files if best_match(compiled, path.split("/"))}


def governed(files, specs, packages=None):
    files = sorted(expand(f"{files} {TOOLING}"))
    layers = propose([Spec(path, text) for path, text in specs.items()], files, packages or {})
    return {each.spec.path: matching(each.patterns, files) for layer in layers for each in layer.proposals}


# Each layer has its text and the files that a general spec of it governs. Then come the project's other files.
LAYOUTS = {
    "go services beside a vendored python runtime": (
        {
            "backend": (
                "Go services live in `services/<name>/`, as `services/auth/internal/http/`. Run `go test`.\n"
                "```go\nx\n```\n`services/runtime/` is the exception.",
                "services/{auth,mail}/{cmd/main,internal/http/{routes,keys}}.go",
            ),
            "frontend": ("React, in `src/pages/`.", "apps/web/src/{main.tsx,pages/Home.tsx,api/client.ts}"),
        },
        "services/{auth,mail}/go.mod services/runtime/{pyproject.toml,m{1..30}.py} apps/web/package.json",
    ),
    "go at the root with an embedded web app": (
        {
            "backend": (TEMPLATE, "main.go {internal/store,cmd/tool}/{a,b}.go"),
            "frontend": (TEMPLATE, "ui/src/{App.vue,main.ts,views/Home.vue}"),
        },
        "go.mod ui/package.json vendor/lib/a.go docs/{package.json,theme/Page.vue}",
    ),
    "python at the root, and no front": (
        {
            "backend": ("FastAPI. See `app/api/users.py`.", "app/{main,api/users,db/models}.py"),
            "frontend": (TEMPLATE, ""),
        },
        "pyproject.toml docs/conf.py tests/test_users.py scripts/seed.sh",
    ),
    "python with no manifest": (
        {"backend": ("Python. Start in `main.py`.", "main.py {core,plugins}/{a,b}.py")},
        "examples/a.py",
    ),
    "a front that says it is not there": (
        {
            "backend": ("Python, in `bot/`.", "bot/{main,cli,db,net,log}.py"),
            "frontend": ("This project has no frontend. See `bot/cli.py`, `bot/main.py` and `bot/db.py`.", ""),
        },
        "pyproject.toml",
    ),
    "pages that a python server renders": (
        {
            "backend": ("Flask, in `shop/views.py`.", "shop/{views,models}.py"),
            "frontend": ("Pages are in `templates/`.", "shop/templates/{a,b,c}.html shop/static/{app.js,app.css}"),
        },
        "requirements.txt",
    ),
    "maven modules, with chinese specs": (
        {
            "backend": (
                "后端使用Spring Boot，控制器放在shop-admin/src/main/java/cn/shop/web/下，"
                "参考UserController和`cn.shop.web`。",
                "shop-{admin,common,system,job,pay}/src/main/java/cn/shop/{web/UserController,Util}.java",
            ),
            "frontend": ("页面放在src/views/下。", "shop-ui/src/{main.js,api/user.js,views/{a,b}.vue}"),
        },
        "pom.xml shop-{admin,common,system,job,pay}/pom.xml shop-ui/package.json sql/init.sql",
    ),
    "layers with chinese names": (
        {"后端": ("规范。", "svc/{a,b}.go"), "前端": ("规范。", "site/src/{App.vue,main.ts}")},
        "svc/go.mod site/package.json",
    ),
    "rust crates": (
        {
            "backend": (
                "Rust. `crates/core/src/lib.rs`, `crates/core/src/error.rs` and `crates/core/Cargo.toml`.",
                "crates/{core,net,cli}/src/{lib,error}.rs",
            ),
            "frontend": (TEMPLATE, ""),
        },
        "Cargo.toml crates/{core,net,cli}/Cargo.toml npm/{package.json,bin/run.js}",
    ),
    "a terminal interface as the front": (
        {
            "backend": ("Rust. `src/engine/run.rs`, `src/store/`.", "src/{main,engine/run,engine/plan,store/disk}.rs"),
            "frontend": ("Ratatui: `src/tui/app.rs`, `src/tui/keys.rs`, `src/tui/`.", "src/tui/{app,keys}.rs"),
        },
        "Cargo.toml",
    ),
    "a desktop program whose front names no path": (
        {
            "backend": ("Python.", "app/{main,core/sync,core/store}.py"),
            "frontend": ("PySide6.", "app/ui/{window,tray}.py"),
        },
        "pyproject.toml",
    ),
    "a native app whose back names some of its folders": (
        {
            "backend": ("See `App/Services/Sync.swift`.", "App/{Services/Sync,Models/Note}.swift"),
            "frontend": ("SwiftUI.", "App/{Main,Views/List,Views/Editor}.swift"),
        },
        "App.xcodeproj/project.pbxproj",
    ),
    "a website that is the only front": (
        {
            "backend": ("Go.", "api/{a,b}.go"),
            "frontend": ("React and TypeScript.", "website/src/{App.tsx,api.ts}"),
        },
        "api/go.mod website/package.json",
    ),
    "laravel with blade views": (
        {
            "backend": (TEMPLATE, "app/Models/User.php routes/web.php"),
            "frontend": (TEMPLATE, "resources/{views/home.blade.php,js/App.vue}"),
        },
        "composer.json package.json",
    ),
    "a browser extension with no build": (
        {"frontend": (TEMPLATE, "background.js content/m{1..20}.js popup/popup.js")},
        "manifest.json popup/popup.html",
    ),
    "tauri": (
        {
            "backend": (
                "Rust commands in `src/commands/`, called from `src/lib/ipc.ts`.\n```rust\n```\n```ts\n```",
                "src-tauri/{build,src/main,src/commands/files}.rs",
            ),
            "frontend": ("React. `src/lib/ipc.ts` calls `src-tauri/src/commands/`.", "src/{App.tsx,lib/ipc.ts}"),
        },
        "package.json vite.config.ts src-tauri/Cargo.toml",
    ),
    "electron": (
        {
            "backend": ("The main process: `src/main/`.", "src/{main/{index,ipc/files,db/schema},preload/index}.ts"),
            "frontend": ("React: `src/renderer/src/App.tsx`.", "src/renderer/src/{App.tsx,hooks/useFiles.ts}"),
        },
        "package.json electron.vite.config.ts",
    ),
    "electron beside src": (
        {"backend": (TEMPLATE, "electron/{main,services/db}.ts"), "frontend": (TEMPLATE, "src/{App.vue,api/a.ts}")},
        "package.json",
    ),
    "a client and a server under one package.json": (
        {"backend": ("Express.", "server/{index,routes/users}.js"), "frontend": ("React.", "src/{App.jsx,api/get.js}")},
        "package.json",
    ),
    "next.js, with both sides in src": (
        {
            "backend": (
                "Routes are in `src/app/api/`; billing in `src/lib/billing/charge.ts` and `@/lib/billing/refund`.",
                "src/{app/api/{users,orders}/route,server/auth,lib/db/client,lib/billing/{charge,refund}}.ts",
            ),
            "frontend": (
                "See `src/components/` and `src/lib/format/date.ts`, `src/lib/format/money.ts`.",
                "src/{app/{page,(shop)/[id]/page}.tsx,components/Nav.tsx,hooks/useCart.ts,lib/format/{date,money}.ts}",
            ),
        },
        "package.json next.config.ts",
    ),
    "nuxt": (
        {
            "backend": ("Nitro.", "server/{api/users.get,utils/db}.ts"),
            "frontend": ("Vue.", "app.vue {pages/index,components/Nav}.vue composables/useUser.ts"),
        },
        "package.json nuxt.config.ts",
    ),
    "a next.js site before a python server": (
        {"backend": (TEMPLATE, "api/app/{main,db}.py"), "frontend": (TEMPLATE, "web/app/{page.tsx,api/auth/route.ts}")},
        "api/pyproject.toml web/package.json",
    ),
    "a vue app, and no back": (
        {"backend": (TEMPLATE, ""), "frontend": ("Vue.", "src/{App.vue,api/user.ts,stores/user.ts}")},
        "package.json vite.config.ts scripts/release.js",
    ),
    "a typescript library whose only written layer is the front": (
        {"backend": (TEMPLATE, "src/{index,parse}.ts"), "frontend": ("TypeScript.", "src/{index,parse}.ts")},
        "package.json",
    ),
    "flutter": (
        {"backend": (TEMPLATE, ""), "frontend": ("Flutter widgets.", "lib/{main,pages/home,data/api}.dart")},
        "pubspec.yaml test/a_test.dart android/{build.gradle,app/src/main/{AndroidManifest.xml,Main.kt}} "
        "ios/Runner/App.swift windows/{CMakeLists.txt,runner/main.cpp} web/index.html",
    ),
    "flutter, with its storage as the back": (
        {
            "backend": ("Dart: `lib/data/api.dart`, `lib/data/cache.dart`, `lib/data/`.", "lib/data/{api,cache}.dart"),
            "frontend": ("Flutter: `lib/pages/home.dart`.", "lib/{main,pages/home,widgets/tile}.dart"),
        },
        "pubspec.yaml",
    ),
    "an android app and its server": (
        {"backend": (TEMPLATE, "server/src/main/{A,B}.kt"), "frontend": (TEMPLATE, "android/app/src/main/{A,B}.kt")},
        "server/build.gradle.kts android/{settings.gradle,app/{build.gradle,src/main/AndroidManifest.xml}}",
    ),
    "a workspace with an app that the specs do not describe": (
        {
            "backend": ("NestJS: `apps/api/src/main.ts`, `apps/api/src/users/`.", "apps/api/src/{main,users/a}.ts"),
            "frontend": ("`apps/web/src/App.tsx`, `apps/web/src/ui/`.", "apps/web/src/{App,ui/Tab}.tsx"),
        },
        "package.json apps/{api,web,landing}/package.json apps/landing/src/{a,b,c}.astro",
    ),
    "layers named after folders": (
        {
            "cli": ("Commands.", "packages/cli/src/{main,run}.ts"),
            "backend": ("Hono.", "packages/server/src/{main,db}.ts"),
            "ios": ("Views.", "Shop/{App,Home}.swift"),
        },
        "packages/{cli,server}/package.json",
    ),
    "packages, found by name": (
        {
            "shop-web/frontend": (TEMPLATE, "apps/web/src/{App.tsx,a.ts}"),
            "shop-web/backend": (TEMPLATE, ""),
            "admin/frontend": (TEMPLATE, "apps/admin/src/App.vue"),
            "worker/backend": (TEMPLATE, "services/worker/{a,b}.py"),
            "gone/backend": (TEMPLATE, ""),
        },
        "apps/{web,admin}/package.json services/worker/pyproject.toml",
    ),
    "a dotnet solution": (
        {"backend": ("C#: `OrderService`.", "src/Shop.{Api/Program,Core/OrderService}.cs"), "frontend": (TEMPLATE, "")},
        "Shop.sln src/Shop.Api/Shop.Api.csproj src/Shop.Core/Shop.Core.csproj samples/Demo/{Demo.csproj,A.cs}",
    ),
    "an interface in one folder of a program": (
        {
            "backend": (TEMPLATE, "src/{worker/{index,routes/users},services/mail}.ts"),
            "frontend": (TEMPLATE, "src/react-app/{App.tsx,lib/api.ts}"),
        },
        "package.json",
    ),
    "a server in src, with its database beside it": (
        {"backend": ("Drizzle.", "src/{server/users,db/schema}.ts"), "frontend": ("React.", "src/routes/{a,b}.tsx")},
        "package.json",
    ),
    "serverless functions beside src": (
        {"backend": (TEMPLATE, "api/{a,b}.ts"), "frontend": (TEMPLATE, "src/{App.tsx,services/users.ts}")},
        "package.json",
    ),
    "services of which the specs show one": (
        {
            "backend": (
                "As in `services/user/src/a.ts`, `services/user/src/db/`.",
                "services/{user,pay}/src/{a,db/b}.ts",
            )
        },
        "package.json services/{user,pay}/package.json",
    ),
    "android modules": (
        {
            "backend": ("Room, in `core/data/`.", "core/data/src/main/{A,B}.kt"),
            "frontend": ("Compose, in `app/src/main/ui/`.", "app/src/main/{Main,ui/Home}.kt"),
        },
        "settings.gradle {app,core/data}/build.gradle app/src/main/AndroidManifest.xml",
    ),
    "features that are all cut alike": (
        {
            "backend": ("Dart: `lib/features/cart/data/`.", "lib/features/{cart,search}/data/a.dart"),
            "frontend": ("Flutter: `lib/features/cart/pages/`.", "lib/features/{cart,search}/pages/a.dart"),
        },
        "pubspec.yaml",
    ),
    "a game without components": (
        {"backend": (TEMPLATE, ""), "frontend": ("Phaser.", "src/s{1..20}.ts")},
        "package.json index.html",
    ),
    "a site without a build": ({"backend": (TEMPLATE, ""), "frontend": ("Plain.", "js/{a,b}.js")}, "index.html"),
    "pages written by hand in public": (
        {"backend": (TEMPLATE, "server.js routes/a.js"), "frontend": (TEMPLATE, "public/js/{a,b}.js")},
        "package.json public/index.html public/libs/jquery.js",
    ),
    "a server whose only components are mails": (
        {"backend": ("NestJS.", "src/{main.ts,emails/Welcome.tsx}"), "frontend": (TEMPLATE, "")},
        "package.json",
    ),
    "python with a package called tools": (
        {"backend": ("Python.", "{agent,tools}/{__init__,a}.py")},
        "pyproject.toml refs/other/{setup,a}.py",
    ),
    "layers named in part like folders": (
        {"admin": (TEMPLATE, "admin-web/src/App.vue"), "node-agent": ("Rust.", "agent/src/main.rs")},
        "admin-web/package.json agent/Cargo.toml shop/{package.json,App.vue}",
    ),
    "a package's only layer": (
        {"utils/frontend": (TEMPLATE, "packages/utils/src/a.ts")},
        "packages/{utils,web}/package.json packages/web/App.tsx",
    ),
    "a java package called vendor, and a bundle among its resources": (
        {"backend": ("Spring.", "src/main/java/shop/{vendor,order}/A.java"), "frontend": ("Vue.", "ui/src/App.vue")},
        "pom.xml ui/package.json src/main/resources/static/assets/index-B4x9aQ.js",
    ),
    "laravel": (
        {
            "backend": ("Laravel.", "{app/Models/User,routes/web}.php"),
            "frontend": ("Vue.", "resources/js/{app.js,Pages/Home.vue}"),
        },
        "composer.json package.json public/index.php",
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_general_spec_governs_its_layers_source_and_nothing_else(name):
    layers, others = LAYOUTS[name]
    specs = {f"{layer}/directory-structure.md": text for layer, (text, _) in layers.items()}
    files = " ".join([others, *(source for _, source in layers.values())])

    found = governed(files, specs)

    assert found == {f"{layer}/directory-structure.md": expand(source) for layer, (_, source) in layers.items()}


def test_the_configurations_packages_outweigh_a_folder_of_the_same_name():
    files = "shop/{a,b}.py modules/store/{go.mod,a.go,web/package.json,web/App.vue}"
    specs = {"shop/backend/errors.md": "Wrap them.", "shop/frontend/state.md": "Keep it local."}

    found = governed(files, specs, {"@acme/shop": "modules/store"})

    assert list(found.values()) == [{"modules/store/a.go"}, {"modules/store/web/App.vue"}]


def test_the_names_of_a_layers_specs_show_its_side():
    specs = dict.fromkeys(expand("storefront/{component-guidelines,state-management}.md"), TEMPLATE)
    found = governed("svc/{go.mod,a.go} site/{package.json,App.vue}", specs)
    assert list(found.values()) == [{"site/App.vue"}] * 2


def test_tests_sql_and_styles_are_governed_only_by_the_specs_about_them():
    files = "pyproject.toml app/{a,b}.py tests/test_a.py migrations/1.sql web/{package.json,A.tsx,B.tsx,a.css}"
    names = "backend/{logging,quality,database}-guidelines.md frontend/{hook,component}-guidelines.md"

    found = governed(files, dict.fromkeys(expand(names), "Be careful."))

    assert found["backend/logging-guidelines.md"] == expand("app/{a,b}.py")
    assert found["backend/quality-guidelines.md"] == expand("app/{a,b}.py tests/test_a.py")
    assert found["backend/database-guidelines.md"] == expand("app/{a,b}.py migrations/1.sql")
    assert found["frontend/hook-guidelines.md"] == expand("web/{A,B}.tsx")
    assert found["frontend/component-guidelines.md"] == expand("web/{A.tsx,B.tsx,a.css}")


def test_a_feature_is_narrower_but_a_general_spec_with_examples_is_not():
    source = "app/{billing,users,search,mail,jobs}/{a,b}.py"
    specs = {
        "backend/error-handling.md": "As in `app/users/a.py`.",
        "backend/idempotency.md": "As in `app/users/a.py` and `app/users/b.py`.",
        "backend/billing-refunds.md": "Refunds are sent by `app/jobs/a.py`.",
    }

    found = governed(f"pyproject.toml {source}", specs)

    assert found["backend/billing-refunds.md"] == expand("app/{billing,jobs}/{a,b}.py")
    assert found["backend/error-handling.md"] == found["backend/idempotency.md"] == expand(source)


def test_specs_in_no_layer_go_by_their_own_name_and_text():
    files = "go.mod {a,a_test,pay/b}.go .github/workflows/ci.yml Dockerfile docs/use.md"
    specs = {
        "cicd.md": "Pin actions.",
        "unit-test/mocks.md": "Prefer fakes.",
        "docs/voice.md": "Be brief.",
        "error-handling.md": "Wrap errors.",
        "git-workflow.md": "Rebase `pay/b.go` often.",
        "roadmap.md": "Grow.",
        "guides/reuse.md": "Search `pay/` first.",
    }

    assert governed(files, specs) == {
        "cicd.md": {".github/workflows/ci.yml", "Dockerfile"},
        "unit-test/mocks.md": {"a_test.go"},
        "docs/voice.md": {"docs/use.md", "README.md"},
        "error-handling.md": {"a.go", "a_test.go", "pay/b.go"},
        "git-workflow.md": set(),
        "roadmap.md": set(),
    }


def test_patterns_take_in_folders_to_come_and_keep_odd_names_literal():
    assert covering.cover(["api/src/a/x.go"], ["tool/y.go"], ["api"]) == ["api/**/*.go"]
    files = ["{a,b}/x.go", "a/x.go", "!c/x.go"]
    assert matching(covering.cover(files[::2], ["a/x.go"], [""]), files) == set(files[::2])


@pytest.mark.parametrize(
    ("specs", "source"),
    [
        ({"firmware/interrupts.md": "Keep them short."}, "main/{a,b}.c"),
        ({"android/compose.md": "Hoist state.", "backend/errors.md": "Go."}, "app/{A,B}.kt"),
        ({"platform/secrets.md": "Hide them.", "platform/index.md": "Go.", "android/a.md": "A."}, "server/{a,b}.go"),
        ({"git/commit-parsing.md": "Be strict.", "android/a.md": "A."}, "server/git/{a,b}.go"),
    ],
    ids=["the only layer", "named after a language", "its index names the language", "code that works on git"],
)
def test_a_spec_with_an_unusual_name_governs_its_layer_where_the_layer_is_plain(specs, source):
    others = "server/{go.mod,a.go} app/{build.gradle,A.kt}" if len(specs) > 1 else ""
    assert governed(f"{source} {others}", specs)[next(iter(specs))] == expand(source)
