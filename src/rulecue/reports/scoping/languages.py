"""The table of languages: how their files and manifests are named, and how a spec speaks of them."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

from rulecue.reports.paths import name_of, suffix_of, vocabulary


@dataclass(frozen=True)
class Language:
    name: str
    suffixes: frozenset[str]
    # File names, or `*.suffix`.
    manifests: frozenset[str]
    # What a code fence or a layer's folder may call it, beside its suffixes.
    aliases: frozenset[str]
    # Words that give it away in prose. Case counts, so that "go" and "react" stay verbs.
    terms: frozenset[str]


def _language(name: str, suffixes: str, manifests: str = "", aliases: str = "", terms: str = "") -> Language:
    return Language(name, vocabulary(suffixes), vocabulary(manifests), vocabulary(aliases), vocabulary(terms))


COMPONENTS = vocabulary("tsx jsx vue svelte astro ets wxml uvue")
# Markup and styles: they belong to a layer, but few of its specs are about them.
LOOKS = vocabulary("css scss sass less styl wxss html jinja j2 hbs ejs twig erb")
WEB = _language(
    "JavaScript or TypeScript",
    " ".join(["ts js mjs cjs mts cts", *COMPONENTS, *LOOKS]),
    "package.json deno.json deno.jsonc oh-package.json5",
    "typescript javascript node nodejs react nextjs nuxt angular electron",
    "TypeScript JavaScript React Vue Svelte Angular Next.js Nuxt Node.js NestJS Express Hono Fastify Electron Vite "
    "Prisma Drizzle Zod ESLint Vitest",
)
DART = _language("Dart", "dart", "pubspec.yaml", "flutter", "Dart Flutter Riverpod")
SWIFT = _language("Swift", "swift m mm", "Package.swift", "swiftui objc ios macos", "Swift SwiftUI UIKit AppKit Xcode")
SHELL = _language("shell", "sh bash zsh ps1")
LANGUAGES = (
    WEB,
    DART,
    SWIFT,
    SHELL,
    _language("Go", "go", "go.mod go.work", "golang", "Go Golang Gin GORM gofmt goroutine golangci"),
    _language(
        "Python",
        "py pyi",
        "pyproject.toml setup.py setup.cfg requirements.txt Pipfile manage.py",
        "python django fastapi flask",
        "Python FastAPI Django Flask SQLAlchemy Pydantic Alembic pytest PySide6 PyQt5 PyQt6",
    ),
    _language("Rust", "rs", "Cargo.toml", "rust tauri", "Rust Cargo cargo clippy tokio serde thiserror Axum"),
    _language(
        "Java or Kotlin",
        "java kt scala groovy",
        "pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts build.sbt",
        "kotlin jvm spring android",
        "Java Kotlin Scala Spring Maven Gradle MyBatis Lombok JUnit Jetpack",
    ),
    _language("C#", "cs fs razor cshtml xaml axaml", "*.csproj *.fsproj *.sln *.slnx", "csharp dotnet", "C# ASP.NET"),
    _language("C or C++", "c h cc cpp cxx hpp hh cu qml", "CMakeLists.txt meson.build", "c++", "C++ CMake"),
    _language("PHP", "php", "composer.json", "laravel", "PHP Laravel Symfony ThinkPHP"),
    _language("Ruby", "rb rake", "Gemfile", "ruby rails", "Ruby Rails RSpec"),
    _language("Elixir", "ex exs heex", "mix.exs", "elixir", "Elixir Phoenix Ecto"),
    _language("Lua", "lua luau", terms="Lua"),
    _language("Zig", "zig", "build.zig", terms="Zig"),
    _language("GDScript", "gd", "project.godot", "gdscript godot", "GDScript Godot"),
    _language("Solidity", "sol", "foundry.toml", "solidity", "Solidity"),
    _language("Haskell", "hs", "*.cabal", "haskell", "Haskell"),
    _language("Clojure", "clj cljs cljc", "deps.edn project.clj", "clojure", "Clojure"),
    _language("Julia", "jl", "Project.toml", "julia", "Julia"),
    _language("R", "R", "DESCRIPTION"),
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
_BY_MANIFEST = {manifest: language for language in LANGUAGES for manifest in language.manifests}
_BY_TERM = {term: language for language in LANGUAGES for term in language.terms}
# A shell fence shows how to run the tests, whatever the code is written in.
_BY_LABEL = {label: each for each in LANGUAGES if each != SHELL for label in each.suffixes | each.aliases}
_FENCE_LABEL = re.compile(r"^[ \t>]*(?:```|~~~)[ \t]*([\w+]+)", re.MULTILINE)
_TERM = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:\.js|\.NET|#|\+\+)?")
# A spec full of one language's examples is still one voice among its layer's.
_MOST_FROM_ONE_SPEC = 10


def of_file(path: str) -> Language | None:
    return WEB if path.endswith(".blade.php") else _BY_SUFFIX.get(suffix_of(path))


def of_manifest(path: str) -> Language | None:
    return _BY_MANIFEST.get(name_of(path)) or _BY_MANIFEST.get(f"*.{suffix_of(path)}")


def called(word: str) -> Language | None:
    return _BY_LABEL.get(word.lower())


def spoken_in(text: str) -> Counter[Language]:
    """How much a text speaks of each language, in its code fences and its words."""
    found = [called(label) for label in _FENCE_LABEL.findall(text)]
    found += [_BY_TERM.get(term) for term in _TERM.findall(text)]
    counts = Counter(language for language in found if language)
    scale = min(1.0, _MOST_FROM_ONE_SPEC / max(counts.values(), default=1))
    return Counter({language: round(number * scale) for language, number in counts.items()})
