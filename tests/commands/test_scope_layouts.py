"""Where each layer is found, in projects laid out in many ways."""

import bracex
import pytest

from rulecue.commands.scope import survey
from rulecue.commands.shared.workspace import Workspace

TEMPLATE = (
    "# Title\n\n> About this project.\n\n## Overview\n\n<!-- Say how, as in src/app/ -->\n\n(To be filled by the team)"
)
PLAIN = "Keep it tidy."
TOOLING = ".trellis/scripts/{task,common/git}.py .claude/hooks/start.py .opencode/plugin/start.js README.md"


def expand(names):
    return {path for name in names.split() for path in bracex.expand(name)}


@pytest.fixture
def governed(repo, monkeypatch):
    """Gives the files that each spec would govern, which are none for one that is left alone."""
    monkeypatch.chdir(repo.root)
    monkeypatch.setenv("HOME", str(repo.home))

    def find(files, specs):
        for path in expand(f"{files} {TOOLING}"):
            repo.write(path, "")
        for path, text in specs.items():
            repo.write(f".trellis/spec/{path}", text)
        edits = survey.take(Workspace(store=False)).edits
        found = {edit.rule.path.removeprefix(".trellis/spec/"): set(edit.governed) for edit in edits}
        return {path: found.get(path, set()) for path in specs}

    return find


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
            "backend": (PLAIN, "main.go {internal/store,cmd/tool}/{a,b}.go"),
            "frontend": (PLAIN, "ui/src/{App.vue,main.ts,views/Home.vue}"),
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
            "backend": (PLAIN, "app/Models/User.php routes/web.php"),
            "frontend": (PLAIN, "resources/{views/home.blade.php,js/App.vue}"),
        },
        "composer.json package.json",
    ),
    "a browser extension with no build": (
        {"frontend": (PLAIN, "background.js content/m{1..20}.js popup/popup.js")},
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
        {"backend": (PLAIN, "electron/{main,services/db}.ts"), "frontend": (PLAIN, "src/{App.vue,api/a.ts}")},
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
        {"backend": (PLAIN, "api/app/{main,db}.py"), "frontend": (PLAIN, "web/app/{page.tsx,api/auth/route.ts}")},
        "api/pyproject.toml web/package.json",
    ),
    "a vue app, and no back": (
        {"backend": (TEMPLATE, ""), "frontend": ("Vue.", "src/{App.vue,api/user.ts,stores/user.ts}")},
        "package.json vite.config.ts scripts/release.js",
    ),
    "a typescript library whose only written layer is the front": (
        {"backend": (PLAIN, "src/{index,parse}.ts"), "frontend": ("TypeScript.", "src/{index,parse}.ts")},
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
        {"backend": (PLAIN, "server/src/main/{A,B}.kt"), "frontend": (PLAIN, "android/app/src/main/{A,B}.kt")},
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
            "shop-web/frontend": (PLAIN, "apps/web/src/{App.tsx,a.ts}"),
            "shop-web/backend": (TEMPLATE, ""),
            "admin/frontend": (PLAIN, "apps/admin/src/App.vue"),
            "worker/backend": (PLAIN, "services/worker/{a,b}.py"),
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
            "backend": (PLAIN, "src/{worker/{index,routes/users},services/mail}.ts"),
            "frontend": (PLAIN, "src/react-app/{App.tsx,lib/api.ts}"),
        },
        "package.json",
    ),
    "a server in src, with its database beside it": (
        {"backend": ("Drizzle.", "src/{server/users,db/schema}.ts"), "frontend": ("React.", "src/routes/{a,b}.tsx")},
        "package.json",
    ),
    "serverless functions beside src": (
        {"backend": (PLAIN, "api/{a,b}.ts"), "frontend": (PLAIN, "src/{App.tsx,services/users.ts}")},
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
        {"backend": (PLAIN, "server.js routes/a.js"), "frontend": (PLAIN, "public/js/{a,b}.js")},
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
        {"admin": (PLAIN, "admin-web/src/App.vue"), "node-agent": ("Rust.", "agent/src/main.rs")},
        "admin-web/package.json agent/Cargo.toml shop/{package.json,App.vue}",
    ),
    "a package's only layer": (
        {"utils/frontend": (PLAIN, "packages/utils/src/a.ts")},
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


# The layouts in which no layer's source is plain to see, and single such layers. They are left to `search`.
IN_DOUBT = {
    "pages that a python server renders",
    "layers with chinese names",
    "a terminal interface as the front",
    "a desktop program whose front names no path",
    "a native app whose back names some of its folders",
    "a front that says it is not there",
    "a browser extension with no build",
    "electron",
    "next.js, with both sides in src",
    "a typescript library whose only written layer is the front",
    "flutter, with its storage as the back",
    "an android app and its server",
    "an interface in one folder of a program",
    "a server in src, with its database beside it",
    "android modules",
    "features that are all cut alike",
    "a game without components",
    "a site without a build",
    "pages written by hand in public",
    "a server whose only components are mails",
    "layers named in part like folders",
    "a package's only layer",
    ("layers named after folders", "backend"),
    ("layers named after folders", "ios"),
    ("packages, found by name", "shop-web/frontend"),
    ("a java package called vendor, and a bundle among its resources", "backend"),
}
# Known faults: the files that a layer gets and should not, or lacks.
MISPLACED = {
    ("laravel with blade views", "backend"): "resources/views/home.blade.php",
    ("laravel with blade views", "frontend"): "resources/views/home.blade.php",
    ("laravel", "backend"): "public/index.php",
    ("python with a package called tools", "backend"): "refs/other/{setup,a}.py",
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_general_spec_governs_its_layers_source_or_is_left_to_search(governed, name):
    layers, others = LAYOUTS[name]
    specs = {f"{layer}/directory-structure.md": text for layer, (text, _) in layers.items()}
    files = " ".join([others, *(source for _, source in layers.values())])

    found = governed(files, specs)

    for layer, (_, source) in layers.items():
        expected = expand(source) ^ expand(MISPLACED.get((name, layer), ""))
        if name in IN_DOUBT or (name, layer) in IN_DOUBT:
            expected = set()
        assert found[f"{layer}/directory-structure.md"] == expected


def test_the_configurations_packages_outweigh_a_folder_of_the_same_name(repo, governed):
    repo.write(".trellis/config.yaml", 'packages:\n  "@acme/shop":\n    path: modules/store\n')
    files = "shop/{a,b}.py modules/store/{go.mod,a.go,web/package.json,web/App.vue}"
    specs = {"shop/backend/errors.md": "Wrap them.", "shop/frontend/state.md": "Keep it local."}

    assert list(governed(files, specs).values()) == [{"modules/store/a.go"}, {"modules/store/web/App.vue"}]


def test_tests_sql_and_styles_are_governed_only_by_the_specs_about_them(governed):
    files = "pyproject.toml app/{a,b}.py tests/test_a.py migrations/1.sql web/{package.json,A.tsx,B.tsx,a.css}"
    names = "backend/{logging,quality,database}-guidelines.md frontend/{hook,component}-guidelines.md"

    found = governed(files, dict.fromkeys(expand(names), "Be careful."))

    assert found["backend/logging-guidelines.md"] == expand("app/{a,b}.py")
    assert found["backend/quality-guidelines.md"] == expand("app/{a,b}.py tests/test_a.py")
    assert found["backend/database-guidelines.md"] == expand("app/{a,b}.py migrations/1.sql")
    assert found["frontend/hook-guidelines.md"] == expand("web/{A,B}.tsx")
    assert found["frontend/component-guidelines.md"] == expand("web/{A.tsx,B.tsx,a.css}")


def test_a_feature_gets_the_folders_that_it_plainly_names_and_no_others(repo, governed):
    source = "app/{billing,users,search,mail,jobs}/{a,b}.py app/mail.py"
    repo.write("app/mail/queue.py", "def send_in_batches(): ...")
    specs = {
        "backend/error-handling.md": "As in `app/users/a.py`.",
        "backend/billing-refunds.md": "Refunds are sent by `app/jobs/a.py`.",
        "backend/mail-contract.md": "Call `send_in_batches()`.",
        "backend/idempotency.md": "As in `app/users/a.py` and `app/users/b.py`.",
        "backend/search-and-replace.md": "Call `replace_all_names()`.",
        "backend/users-everywhere.md": "See `app/jobs/a.py`, `app/search/a.py` and `app/billing/b.py`.",
    }

    assert list(governed(f"pyproject.toml {source}", specs).values()) == [
        expand(f"{source} app/mail/queue.py"),
        expand("app/{billing,jobs}/{a,b}.py"),
        expand("app/mail/{a,b,queue}.py app/mail.py"),
        set(),
        set(),
        set(),
    ]


def test_a_spec_in_no_layer_gets_the_source_only_if_it_is_general(governed):
    files = "go.mod {a,pay/b}.go tests/a_test.go .github/workflows/ci.yml Dockerfile docs/use.md"
    others = {
        "cicd.md": "Pin actions.",
        "unit-test/conventions.md": "Prefer fakes, as in `tests/a_test.go`.",
        "docs/style.md": "Be brief.",
        "git-workflow.md": "Rebase `pay/b.go` often.",
        "guides/reuse.md": "Search `pay/` first.",
    }

    found = governed(files, {"error-handling.md": "Wrap errors.", **others})

    assert found == {"error-handling.md": {"a.go", "pay/b.go"}} | {path: set() for path in others}


def test_patterns_keep_odd_names_literal(repo, governed):
    repo.write("{a,b}/x.go")
    repo.write("!c/x.go")
    found = governed("a/{package.json,App.vue}", {"backend/errors.md": PLAIN})
    assert found == {"backend/errors.md": {"{a,b}/x.go", "!c/x.go"}}
