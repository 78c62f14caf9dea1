"""Apache Kafka, as one node or three, with a listener for each kind of security, all on loopback."""

import hashlib
import json
import subprocess
import time
import uuid
from base64 import urlsafe_b64encode
from contextlib import contextmanager, suppress
from pathlib import Path

import trustme
from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient
from cryptography.hazmat.primitives import serialization

from tests.rig.basics import free_port, wait_for
from tests.rig.maven import fetched

PASSWORD = "correct-horse-battery"
_PROTOCOLS = {
    "PLAIN": "PLAINTEXT",
    "TLS": "SSL",
    "MUTUAL": "SSL",
    "SASL": "SASL_PLAINTEXT",
    "SASLTLS": "SASL_SSL",
    "CONTROLLER": "PLAINTEXT",
}


def broker_jars():
    pom = Path(__file__).with_name("pom.xml")
    name = f"kafka-{hashlib.sha256(pom.read_bytes()).hexdigest()[:8]}"
    return fetched("Apache Kafka", name, "-f", pom, "dependency:copy-dependencies")


class Kafka:
    """`admin` (PLAIN and SCRAM) and the client certificate may do anything; `limited` needs ACLs."""

    def __init__(self, folder, *, quick_start=True, ports=None, cluster=None, changes=None):
        self.folder = folder
        self.ports = ports or _free_ports()
        self.address = self.listener("PLAIN")
        self._java = ["java", "-Xmx1g", "-XX:+UseSerialGC", "-cp", f"{broker_jars()}/*"]
        if quick_start:
            self._java.insert(1, "-XX:TieredStopAtLevel=1")
        self._write_certificates()
        self._properties = folder / "server.properties"
        self._properties.write_text(
            "".join(f"{name}={value}\n" for name, value in (self._configuration() | (changes or {})).items())
        )
        users = [f"--add-scram=SCRAM-SHA-{bits}=[name=admin,password={PASSWORD}]" for bits in (256, 512)]
        formatting = [
            *self._java,
            "kafka.tools.StorageTool",
            "format",
            "-t",
            cluster or _cluster_id(),
            "-c",
            self._properties,
            *users,
        ]
        subprocess.run(formatting, check=True, capture_output=True)

    def listener(self, name):
        return f"127.0.0.1:{self.ports[name]}"

    def start(self):
        self.launch()
        self.wait()

    def launch(self):
        with (self.folder / "broker.log").open("ab") as log:
            self.process = subprocess.Popen(
                [*self._java, "kafka.Kafka", self._properties], stdout=log, stderr=log
            )

    def wait(self):
        self.admin = AdminClient({"bootstrap.servers": self.address, "log_level": 0})
        wait_for(self._answers, "Apache Kafka")

    def stop(self, *, cleanly=False):
        (self.process.terminate if cleanly else self.process.kill)()
        self.process.wait()

    def _answers(self):
        assert self.process.poll() is None, (self.folder / "broker.log").read_text()
        with suppress(KafkaException):
            return self.admin.list_topics(timeout=1).brokers
        return None

    def _write_certificates(self):
        authority = trustme.CA()
        authority.cert_pem.write_to_path(self.folder / "ca.pem")
        server, client = (
            authority.issue_cert("127.0.0.1"),
            authority.issue_cert("client", common_name="client"),
        )
        locked = serialization.BestAvailableEncryption(PASSWORD.encode())
        (self.folder / "server.pem").write_bytes(
            _key(server, serialization.NoEncryption()) + server.cert_chain_pems[0].bytes()
        )
        (self.folder / "client.key").write_bytes(_key(client, locked))
        client.cert_chain_pems[0].write_to_path(self.folder / "client.pem")

    def _configuration(self):
        login = "org.apache.kafka.common.security.{} required {};".format
        sasl = {
            "plain": login("plain.PlainLoginModule", f'user_admin="{PASSWORD}" user_limited="{PASSWORD}"'),
            "scram-sha-256": login("scram.ScramLoginModule", ""),
            "scram-sha-512": login("scram.ScramLoginModule", ""),
            "oauthbearer": login(
                "oauthbearer.OAuthBearerLoginModule", 'unsecuredLoginStringClaim_sub="admin"'
            ),
        }
        return {
            "process.roles": "broker,controller",
            "node.id": 1,
            "log.dirs": self.folder / "data",
            "controller.quorum.voters": f"1@{self.listener('CONTROLLER')}",
            "controller.listener.names": "CONTROLLER",
            "inter.broker.listener.name": "PLAIN",
            "listeners": ",".join(f"{name}://{self.listener(name)}" for name in _PROTOCOLS),
            "listener.security.protocol.map": ",".join(map(":".join, _PROTOCOLS.items())),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self.folder / "server.pem",
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.folder / "ca.pem",
            "ssl.principal.mapping.rules": "RULE:.*CN=([a-z]+).*/$1/,DEFAULT",
            "listener.name.mutual.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": ",".join(sasl).upper(),
            **{
                f"listener.name.{listener}.{mechanism}.sasl.jaas.config": config
                for listener in ("sasl", "sasltls")
                for mechanism, config in sasl.items()
            },
            "listener.name.sasl.oauthbearer.connections.max.reauth.ms": 3_600_000,  # or a token's life
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS;User:admin;User:client",
            "auto.create.topics.enable": "false",
            "offsets.topic.replication.factor": 1,
            "offsets.topic.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
            "transaction.state.log.num.partitions": 1,
            "group.initial.rebalance.delay.ms": 0,
            "group.min.session.timeout.ms": 1000,
            "log.cleaner.backoff.ms": 300,
            "log.initial.task.delay.ms": 1000,
            "log.message.timestamp.after.max.ms": 2**63 - 1,
        }


class ThreeBrokers:
    """Each node is a controller too, so any two carry on. Timeouts and replication are Kafka's defaults."""

    def __init__(self, folder):
        ports, cluster = {number: _free_ports() for number in (1, 2, 3)}, _cluster_id()
        shared = {
            "controller.quorum.voters": ",".join(f"{n}@127.0.0.1:{ports[n]['CONTROLLER']}" for n in ports),
            "offsets.topic.replication.factor": 3,
        }
        self.nodes = {}
        for number in ports:
            (own := folder / str(number)).mkdir()
            self.nodes[number] = Kafka(
                own, ports=ports[number], cluster=cluster, changes=shared | {"node.id": number}
            )
        self.address = ",".join(node.address for node in self.nodes.values())

    def start(self):
        for node in self.nodes.values():
            node.launch()
        self.admin = AdminClient({"bootstrap.servers": self.address, "log_level": 0})
        self.wait_until_whole()

    def stop(self):
        for node in self.nodes.values():
            node.stop()

    def leader(self, topic, partition):
        return self.nodes[self.admin.list_topics(timeout=60).topics[topic].partitions[partition].leader]

    def controller(self):
        state = self.nodes[1].folder / "data/__cluster_metadata-0/quorum-state"
        return self.nodes[json.loads(state.read_text())["leaderId"]]

    @contextmanager
    def avoiding(self, node):
        """Keeps the test's own clients from waiting for it."""
        usual = self.address, self.admin
        self.address = ",".join(other.address for other in self.nodes.values() if other is not node)
        try:
            yield
        finally:
            self.address, self.admin = usual

    def has_fenced(self, node):
        """If so, `admin` is now a client that has never heard of it."""
        self.admin = AdminClient({"bootstrap.servers": self.address, "log_level": 0})
        time.sleep(0.2)
        with suppress(KafkaException):
            brokers = self.admin.list_topics(timeout=0.5).brokers
            return all(self.nodes[number] is not node for number in brokers)
        return False

    def wait_until_whole(self):
        def is_whole():
            with suppress(KafkaException):
                found = self.admin.list_topics(timeout=2)
                partitions = [each for topic in found.topics.values() for each in topic.partitions.values()]
                return len(found.brokers) == 3 and all(len(each.isrs) == 3 for each in partitions)
            return False

        wait_for(is_whole, "three brokers in sync", 180)


def _free_ports():
    return {name: free_port() for name in _PROTOCOLS}


def _cluster_id():
    return urlsafe_b64encode(b"n" + uuid.uuid4().bytes[1:]).decode().rstrip("=")


def _key(certificate, encryption):
    key = serialization.load_pem_private_key(certificate.private_key_pem.bytes(), None)
    return key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption)
