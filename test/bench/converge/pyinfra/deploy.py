# converge.yml in pyinfra's words. Its `stat` and `command` steps are facts, read once the files are there.
from hashlib import sha256
from io import StringIO
from pathlib import Path

from pyinfra import host, inventory
from pyinfra.facts.files import File
from pyinfra.facts.server import Arch, Command, LinuxName
from pyinfra.operations import files, python, server

root = host.data.own_root
peers = [peer.data.ssh_hostname for peer in inventory][:5]
facts = {"distribution": host.get_fact(LinuxName), "architecture": host.get_fact(Arch)}
template = str(Path(__file__).parent.parent / "templates/service.conf.j2")


def check(path, port):
    assert host.get_fact(File, path=path)["mode"] == 644
    assert host.get_fact(Command, command=f"grep ^port {path}") == f"port = {port}"


configurations = []
for number in range(10):
    folder, port = f"{root}/service-{number}", 8000 + number
    files.directory(path=folder, mode="755")
    configurations.append(
        files.template(
            src=template,
            dest=f"{folder}/service.conf",
            mode="644",
            inventory_hostname=host.name,
            ansible_facts=facts,
            number=number,
            peers=peers,
        )
    )
    token = sha256(f"{host.name}{number}".encode()).hexdigest()
    files.put(src=StringIO(f"{token}\n"), dest=f"{folder}/token", mode="600")
    files.line(path=f"{root}/services", line=f"^service-{number} .*$", replace=f"service-{number} {port}")
    python.call(function=check, path=f"{folder}/service.conf", port=port)

server.shell(commands=f"touch {root}/reloaded", _if=lambda: any(step.did_change() for step in configurations))
