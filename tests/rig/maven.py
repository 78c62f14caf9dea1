"""Java programs from Maven, each fetched once into .cache."""

import shutil
import subprocess

from filelock import FileLock

from tests.rig.basics import ROOT, require


def fetched(program, name, *arguments):
    """The folder that `mvn` fills with these arguments, with any archive unpacked."""
    how = f"{program} needs Java 17 or later and Maven (Debian: apt-get install default-jre-headless maven)"
    require("java", how)
    folder = ROOT / ".cache" / name
    folder.parent.mkdir(exist_ok=True)
    with FileLock(f"{folder}.lock"):  # tests run in several processes
        if not (folder / "complete").exists():
            command = [require("mvn", how), "-q", "-B", *arguments, f"-DoutputDirectory={folder}"]
            subprocess.run(command, check=True)
            for archive in list(folder.glob("*.tar.gz")):
                shutil.unpack_archive(archive, folder, filter="data")
                archive.unlink()
            (folder / "complete").touch()
    return folder
