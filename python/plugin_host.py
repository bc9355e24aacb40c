"""Runs the user's filter, test, lookup and inventory plugins for tsprov, on the user's own ansible-core.

Each line on descriptors 3 and 4 is a JSON list, [verb, value]. Either side may send a request while it waits for an
answer. src/python/codec.ts has the form of the values.
"""
import base64
import copy
import datetime
import json
import os
import sys
import threading
from collections.abc import Iterable, Mapping, MutableMapping

import ansible
import jinja2
from ansible import context, errors
from ansible.inventory.data import InventoryData
from ansible.module_utils.common.collections import ImmutableDict
from ansible.parsing import vault
from ansible.parsing.dataloader import DataLoader
from ansible.plugins import loader as plugins
from ansible.template import Templar
from ansible.utils.collection_loader import AnsibleCollectionConfig
from ansible.utils.display import Display
from ansible.utils.unsafe_proxy import wrap_var

KINDS = ("filter", "test", "lookup", "inventory")
TEXT_TYPES = ("AnsibleVaultEncryptedUnicode", "EncryptedString")
UNDEFINED_ERRORS = (jinja2.UndefinedError, errors.AnsibleUndefinedVariable)
# Only a placeholder: tsprov decrypts, so the passwords stay there.
NO_SECRETS = [("default", vault.VaultSecret(b"-"))]

incoming, outgoing = os.fdopen(3, "rb"), os.fdopen(4, "wb")
playbook_folders = []
found = {}
# A plugin may warn from threads of its own.
asking = threading.RLock()


class Remote(MutableMapping):
    """A mapping that stays in tsprov, such as the task's variables. What a plugin changes in it stays here."""

    def __init__(self, handle):
        self.handle, self.changed, self.removed = handle, {}, set()

    def __getitem__(self, key):
        if key in self.changed:
            return self.changed[key]
        entry = [] if key in self.removed else ask("get", self.handle, key)
        if not entry:
            raise KeyError(key)
        return entry[0]

    def __setitem__(self, key, value):
        self.changed[key] = value

    def __delitem__(self, key):
        self.changed.pop(key, None)
        self.removed.add(key)

    def __iter__(self):
        kept = [key for key in ask("keys", self.handle) if key not in self.removed]
        return iter(dict.fromkeys(kept + list(self.changed)))

    def __len__(self):
        return sum(1 for _ in self)

    def copy(self):
        return copy.deepcopy(self)

    __copy__ = copy


def decode(data):
    if isinstance(data, str):
        # tsprov has evaluated all that may be evaluated. What is left may be a host's.
        return wrap_var(data) if "{" in data else data
    if not isinstance(data, list):
        return data
    tag, *rest = data
    if tag in ("list", "tuple", "dict"):
        items = [decode(item) for item in rest]
        return dict(zip(items[::2], items[1::2])) if tag == "dict" else tuple(items) if tag == "tuple" else items
    return {
        "int": int,
        "float": float,
        "bytes": base64.b64decode,
        "date": datetime.date.fromisoformat,
        "datetime": datetime.datetime.fromisoformat,
        "remote": Remote,
        "undefined": lambda reason: environment.undefined(hint=reason),
    }[tag](*rest)


def encode(value):
    if isinstance(value, jinja2.Undefined):
        return ["undefined", value._undefined_message]
    if value is None or isinstance(value, (bool, str)):
        return value
    if isinstance(value, int):
        return ["int", str(int(value))]
    if isinstance(value, float):
        return ["float", repr(float(value))]
    if isinstance(value, bytes):
        return ["bytes", base64.b64encode(value).decode()]
    if isinstance(value, datetime.date):
        return ["date", value.isoformat()]
    if isinstance(value, Mapping):
        return ["dict"] + [encode(part) for entry in value.items() for part in entry]
    if isinstance(value, Iterable) and type(value).__name__ not in TEXT_TYPES:
        return ["tuple" if isinstance(value, tuple) else "list"] + [encode(item) for item in value]
    return str(value)


def send(verb, encoded):
    outgoing.write(json.dumps([verb, encoded]).encode() + b"\n")
    outgoing.flush()


def serve():
    """Carries out requests until an answer comes, and gives that."""
    for line in incoming:
        verb, encoded = json.loads(line)
        if verb == "return":
            return decode(encoded)
        if verb == "raise":
            raise errors.AnsibleError(encoded)
        try:
            answer = "return", encode(REQUESTS[verb](*decode(encoded)))
        except Exception as error:
            kind = "UndefinedError" if isinstance(error, UNDEFINED_ERRORS) else type(error).__name__
            is_worded = isinstance(error, (errors.AnsibleError, jinja2.TemplateError))
            answer = "raise", encode([kind, str(error) if is_worded else "%s: %s" % (kind, error)])
        send(*answer)
    sys.exit()


def ask(verb, *arguments):
    with asking:
        send(verb, encode(list(arguments)))
        return serve()


def loader_of(kind):
    return getattr(plugins, kind + "_loader")


def add_folder(folder):
    for kind in KINDS:
        if os.path.isdir(os.path.join(folder, kind + "_plugins")):
            loader_of(kind).add_directory(os.path.join(folder, kind + "_plugins"))
    if os.path.isdir(os.path.join(folder, "collections")):
        playbook_folders.append(folder)
        AnsibleCollectionConfig.playbook_paths = list(playbook_folders)


def find(kind, name):
    """Whose plugin the name stands for: "core", "other", or None if there is none."""
    if kind == "lookup":
        path = plugins.lookup_loader.find_plugin(name)
    else:
        try:
            plugin = loader_of(kind).get(name)
        except KeyError:
            return None
        path = plugin and plugin._original_path
        found[kind, name] = plugin and plugin.j2_function
    return path and ("core" if path.startswith(os.path.dirname(ansible.__file__) + os.sep) else "other")


def apply(kind, name, arguments, keywords, variables):
    if (kind, name) not in found:
        find(kind, name)
    function = found[kind, name]
    wanted = getattr(getattr(function, "jinja_pass_arg", None), "name", None)
    if wanted:
        scope = environment.context_class(environment, variables, None, {})
        arguments.insert(0, {"context": scope, "eval_context": scope.eval_ctx, "environment": scope.environment}[wanted])
    return function(*arguments, **keywords)


def new_loader(folder):
    loader = DataLoader()
    loader.set_basedir(folder)
    loader.set_vault_secrets(NO_SECRETS)
    return loader


def look_up(name, terms, keywords, variables, search_path):
    loader = new_loader(search_path[-1])
    variables["ansible_search_path"] = search_path
    plugin = plugins.lookup_loader.get(name, loader=loader, templar=Templar(loader=loader, variables=variables))
    return plugin.run(terms, variables=variables, **keywords)


def read_inventory(path, extra_variables):
    context.CLIARGS = ImmutableDict(extra_vars=[extra_variables])
    inventory = InventoryData()
    plugins.inventory_loader.get("auto").parse(inventory, new_loader(os.path.dirname(path)), path, cache=True)
    groups = [
        [group.name, group.vars, [host.name for host in group.hosts], [child.name for child in group.child_groups]]
        for group in inventory.groups.values()
    ]
    return [{host.name: host.vars for host in inventory.hosts.values()}, groups]


REQUESTS = {"add_folder": add_folder, "find": find, "apply": apply, "look_up": look_up, "read_inventory": read_inventory}

for descriptor in (3, 4):
    os.set_inheritable(descriptor, False)
Display.warning = lambda self, msg, *_, **__: ask("warn", str(msg))
vault.VaultLib.decrypt = lambda self, text, *_, **__: ask("decrypt", text)
plugins.init_plugin_loader()
if hasattr(vault, "VaultSecretsContext"):
    # From 2.19 on, Ansible's own Jinja environment works only inside one of its templates.
    environment = jinja2.Environment(undefined=jinja2.StrictUndefined)
    vault.VaultSecretsContext.initialize(vault.VaultSecretsContext(NO_SECRETS))
else:
    environment = Templar(loader=DataLoader()).environment
try:
    serve()
except KeyboardInterrupt:
    pass
