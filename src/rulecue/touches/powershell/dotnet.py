"""The static members of .NET that scripts use on files, as in [IO.File]::WriteAllText."""

from __future__ import annotations

import os

from rulecue.touches.model import ALTER, APPEND, PUT, absolute
from rulecue.touches.powershell.paths import with_slashes
from rulecue.touches.powershell.values import as_lines, as_text
from rulecue.touches.programs import SCRATCH, UNKNOWN, files
from rulecue.touches.programs.disk import Disk, locate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from rulecue.touches.powershell.values import Value

# On any object, a method whose name starts like this may change files.
_WRITING = ("write", "append", "save", "create", "delete", "move", "copy", "open", "extract", "invoke", "start")


def may_write(method: str) -> bool:
    return method.startswith(_WRITING)


def call(owner: str, method: str, arguments: list[Value], cwd: str, disk: Disk) -> Value:
    """`cwd` is the folder that PowerShell was started in: .NET knows nothing of Set-Location."""
    names = [with_slashes(as_text(argument)) for argument in arguments]
    # The short names are there after `using namespace System.IO`.
    owner = f"io.{owner}" if owner in ("file", "directory", "path") else owner
    match owner, method, names:
        case "io.path", "combine", [_, *_]:
            return os.path.join(*names)
        case "io.path", "getfullpath", [name]:
            return absolute(name, cwd) or UNKNOWN
        case "io.path", "gettempfilename", []:
            return disk.scratch_file("")
        case "io.path", "gettemppath", []:
            return f"/{SCRATCH}/"
        case "io.directory", "delete", [name, *_]:
            files.remove(name, cwd, disk, recursive=arguments[1:] == [True])
        case "io.directory", "createdirectory", [name]:
            disk.make_folder(locate(name, cwd))
        case "io.file", "readalltext" | "readalllines" | "readlines" | "readallbytes", [name, *_]:
            disk.read(name, cwd)
        case "io.file", "writealltext" | "writealllines" | "appendalltext" | "appendalllines", [name, _, *_]:
            text = as_lines(arguments[1]) if method.endswith("lines") else as_text(arguments[1])
            disk.write(APPEND if method.startswith("append") else PUT, name, cwd, text)
        case ("io.file", "writeallbytes", [name, *_]) | ("io.streamwriter", "new", [name, *_]):
            disk.write(ALTER, name, cwd)
        case "io.file", "delete", [name]:
            files.remove(name, cwd, disk, recursive=False)
        case "io.file", "copy", [name, new_name, *_]:
            files.copy(name, new_name, cwd, disk, recursive=False)
        case "io.file" | "io.directory", "move", [name, new_name, *_]:
            files.move(name, new_name, cwd, disk)
        case _ if may_write(method) and owner != "console":
            disk.unexplained = True
    return UNKNOWN
