"""Protobuf with no generated classes, which confluent-kafka's own deserializer would need."""

import re
import subprocess
import sys
from base64 import b64decode
from collections.abc import Mapping, MutableSequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import confluent_kafka.schema_registry.protobuf  # noqa: F401  # loads the files that a registry has built in
import grpc_tools
from confluent_kafka.schema_registry import Schema
from confluent_kafka.schema_registry.serde import SchemaId
from google.protobuf import descriptor_pool
from google.protobuf.descriptor import FileDescriptor
from google.protobuf.descriptor_pb2 import FileDescriptorProto, FileDescriptorSet
from google.protobuf.json_format import MessageToDict
from google.protobuf.message import DecodeError, Message
from google.protobuf.message_factory import GetMessageClass

_COMPILER = f"{grpc_tools.__name__}.protoc"
_ROOT = "record.schema.proto"
_IMPORT = re.compile(r"""\bimport\s+(?:public\s+|weak\s+)?["']([^"']+)["']""")
_BASE64 = re.compile(r"[A-Za-z0-9+/]+=*")
_PATH = re.compile(r"\w[\w.-]*(?:/\w[\w.-]*)*")  # which cannot leave its folder


class ProtobufSchema:
    def __init__(self, schema: Schema, references: Mapping[str, Schema]) -> None:
        self._file: FileDescriptor | None = None
        self._pool = descriptor_pool.DescriptorPool()
        texts = {name: each.schema_str or "" for name, each in {**references, _ROOT: schema}.items()}
        try:
            for file in _compiled(texts).file:
                self._pool.Add(file)
            self._file = self._pool.FindFileByName(_ROOT)
        except (DecodeError, TypeError, ValueError) as error:
            self._fault = f"the schema does not compile ({error})"

    def read(self, framed: bytes) -> object:
        """Fields keep the schema's names, and a `Timestamp` becomes ISO 8601."""
        if self._file is None:
            raise ValueError(self._fault)
        named = SchemaId("PROTOBUF")
        payload = named.from_bytes(BytesIO(framed)).read()
        first, *inner = named.message_indexes or [0]
        descriptor = list(self._file.message_types_by_name.values())[first]
        for index in inner:
            descriptor = descriptor.nested_types[index]
        message = GetMessageClass(descriptor).FromString(payload)
        try:
            return self._as_dict(message)
        except TypeError:
            self._empty_unknown_types(message)
            return self._as_dict(message)

    def _as_dict(self, message: Message) -> object:
        return MessageToDict(message, preserving_proto_field_name=True, descriptor_pool=self._pool)

    def _empty_unknown_types(self, value: object) -> None:
        """An `Any` may hold a type that the schema does not import. That is no reason to lose the record."""
        if isinstance(value, Mapping | MutableSequence):
            for part in value.values() if isinstance(value, Mapping) else value:
                self._empty_unknown_types(part)
        elif isinstance(value, Message) and value.DESCRIPTOR.full_name == "google.protobuf.Any":
            try:
                self._as_dict(value)
            except TypeError:
                value.Clear()
        elif isinstance(value, Message):
            self._empty_unknown_types([part for _, part in value.ListFields()])


def _compiled(texts: Mapping[str, str]) -> FileDescriptorSet:
    """A registry gives `.proto` text. Apicurio gives a descriptor in Base64, if that is what it was given."""
    sources = {name: text for name, text in texts.items() if not _BASE64.fullmatch(text)}
    known = {name: FileDescriptorProto.FromString(b64decode(texts[name])) for name in texts.keys() - sources}
    wanted = [name for text in sources.values() for name in _IMPORT.findall(text)]
    for name, file in known.items():
        file.name = name
        wanted += file.dependency
    while wanted:
        if (name := wanted.pop()) not in texts and name not in known:
            with suppress(KeyError):  # the compiler says what is missing
                built_in = descriptor_pool.Default().FindFileByName(name)
                known[name] = FileDescriptorProto.FromString(built_in.serialized_pb)
                wanted += known[name].dependency
    with TemporaryDirectory() as scratch:
        (folder := Path(scratch, "sources")).mkdir()
        for name, text in sources.items():
            if not _PATH.fullmatch(name):
                raise ValueError(f"a file is named {name!r}")
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(text.encode())
        Path(scratch, "known").write_bytes(FileDescriptorSet(file=known.values()).SerializeToString())
        arguments = ["-Isources", "--descriptor_set_in=known", "--include_imports", "-oall", _ROOT]
        done = subprocess.run([sys.executable, "-m", _COMPILER, *arguments], cwd=scratch, capture_output=True)
        if done.returncode < 0:  # not the schema's fault
            raise OSError(f"the Protobuf compiler was ended by signal {-done.returncode}")
        if done.returncode:
            raise ValueError(done.stderr.decode(errors="replace").strip())
        return FileDescriptorSet.FromString(Path(scratch, "all").read_bytes())
