"""docker-compose.yml: its services fit together, and work as processes with the settings that it gives."""

import os
import re
import subprocess
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from confluent_kafka import KafkaException
from confluent_kafka.admin import AdminClient, ConfigResource

from newsieve.cli.demo import FEEDS
from newsieve.kafka.settings import KafkaSettings
from newsieve.serve.settings import ServeSettings
from tests.deploy.container import Container
from tests.deploy.shipped import (
    DEPLOY,
    IMAGE_ENVIRONMENT,
    IMAGE_HEALTH_CHECK,
    IMAGE_PORT,
    PROMETHEUS,
    image_command,
    mounts,
    published_ports,
    services,
)
from tests.rig.basics import free_port, json_lines, newsieve, wait_for
from tests.rig.deployment import Deployment
from tests.rig.kafka import broker_jars
from tests.rig.streams import distinct


def listeners(variable):
    listed = services()["kafka"]["environment"][variable]
    return dict(listener.split("://") for listener in listed.split(","))


def test_ports_are_published_on_loopback_only():
    published = {name: ports for name in services() if (ports := published_ports(name))}
    assert published.keys() == {"kafka", "serve", "prometheus", "grafana"}  # a worker's would prevent --scale
    assert {address for ports in published.values() for address, _, _ in ports} == {"127.0.0.1"}


def test_containers_and_the_host_are_each_told_an_address_that_they_can_reach():
    bound, advertised = listeners("KAFKA_LISTENERS"), listeners("KAFKA_ADVERTISED_LISTENERS")
    [(address, outer, inner)] = published_ports("kafka")
    assert (bound["HOST"], advertised["HOST"]) == (f":{inner}", f"{address}:{outer}")
    assert KafkaSettings().broker == f"localhost:{outer}"
    assert advertised["INTERNAL"] == f"kafka{bound['INTERNAL']}"
    for name in ("worker", "story"):
        assert services()[name]["environment"]["NEWSIEVE_BROKER"] == advertised["INTERNAL"]


@pytest.mark.kafka
def test_kafka_keeps_its_data_on_a_volume_and_is_the_version_that_is_tested():
    kafka = services()["kafka"]
    assert mounts("kafka") == {kafka["environment"]["KAFKA_LOG_DIRS"]: "kafka"}
    assert (broker_jars() / f"kafka-server-{kafka['image'].removeprefix('apache/kafka:')}.jar").exists()


def test_a_worker_is_restarted_and_has_time_to_drain():
    worker = services()["worker"]
    assert worker["restart"] == "unless-stopped"
    grace = int(worker["stop_grace_period"].removesuffix("s"))
    assert grace > float(worker["environment"]["NEWSIEVE_SHUTDOWN_SECONDS"])


def test_the_state_is_on_a_volume_that_the_images_user_owns():
    folder = services()["worker"]["environment"]["NEWSIEVE_STATE_DIR"]
    assert mounts("worker") == {folder: "state"}
    assert re.search(rf"install -d -o 10001 .*{folder}", (DEPLOY / "Dockerfile").read_text())


def test_prometheus_looks_for_the_workers_and_grafana_for_prometheus():
    assert Path(mounts("prometheus")["/etc/prometheus"]) == DEPLOY / "prometheus"
    [discovery] = PROMETHEUS["scrape_configs"][0]["dns_sd_configs"]
    assert (discovery["names"], discovery["type"], discovery["port"]) == (["worker"], "A", IMAGE_PORT)

    def provisioned(kind):
        [path] = Path(mounts("grafana")[f"/etc/grafana/provisioning/{kind}"]).iterdir()
        return yaml.safe_load(path.read_text())

    [source] = provisioned("datasources")["datasources"]
    assert source["url"] == f"http://prometheus:{published_ports('prometheus')[0][2]}"
    assert source["jsonData"]["timeInterval"] == PROMETHEUS["global"]["scrape_interval"]
    folder = provisioned("dashboards")["providers"][0]["options"]["path"]
    home = Path(services()["grafana"]["environment"]["GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH"])
    assert (mounts("grafana")[folder] / home.relative_to(folder)).is_file()


@pytest.mark.slow
def test_serve_needs_no_other_service_and_keeps_its_stories_on_its_volume(image_volume, tmp_path):
    service, port = services()["serve"], free_port()
    assert "depends_on" not in service
    assert published_ports("serve") == [("127.0.0.1", 8080, ServeSettings().api_port)]
    assert mounts("serve")[f"{IMAGE_ENVIRONMENT['XDG_DATA_HOME']}/newsieve"] == "news"
    place = SimpleNamespace(folder=tmp_path, settings={"namespace": ""}, workers=[])
    paths = image_volume | {IMAGE_ENVIRONMENT["XDG_DATA_HOME"]: tmp_path}
    variables = service["environment"] | {"NEWSIEVE_API_TOKEN": ""}
    folder, (name, *feeds) = Path(mounts("serve")[service["working_dir"]]), service["command"]
    command = image_command([name, *(str(folder / feed) for feed in feeds)])
    assert "set NEWSIEVE_API_TOKEN" in Container(place, variables, "", paths).run(command).stderr

    variables |= {
        "NEWSIEVE_API_TOKEN": "secret",
        "NEWSIEVE_API_HOST": "127.0.0.1",
        "NEWSIEVE_API_PORT": str(port),
    }
    serve = (container := Container(place, variables, "", paths)).start(command)
    try:
        serve.ready().wait_for(lambda: serve.metric("newsieve_topics"), "stories")
        assert container.run(service["healthcheck"]["test"][1:], metrics_port=serve.port).returncode == 0
        assert serve.read("/v1/topics", {"Authorization": "Bearer secret"})[1]["topics"]
        assert serve.stop() == 0
    finally:
        serve.kill()
    assert (tmp_path / "newsieve/newsieve.sqlite").exists()


@pytest.fixture
def broker(tmp_path):
    """Kafka, configured from the service's variables by the same class that does it in the image."""
    service = services()["kafka"]
    ports = {address.rpartition(":")[2]: free_port() for address in listeners("KAFKA_LISTENERS").values()}

    def on_loopback(value):
        return re.sub(r"[\w.]*:(\d+)", lambda found: f"127.0.0.1:{ports[found[1]]}", value)

    variables = {name: on_loopback(value) for name, value in service["environment"].items()}
    variables |= {"KAFKA_LOG_DIRS": str(tmp_path / "data")}
    java = ["java", "-Xmx1g", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-cp", f"{broker_jars()}/*"]
    folders = [f"--{kind}-configs-dir={tmp_path / kind}" for kind in ("default", "mounted", "final")]
    (tmp_path / "final").mkdir()
    setup = [*java, "kafka.docker.KafkaDockerWrapper", "setup", *folders]
    subprocess.run(setup, env=variables | {"PATH": os.environ["PATH"]}, check=True)

    properties = tmp_path / "final/server.properties"
    process = subprocess.Popen([*java, "kafka.Kafka", properties])
    try:
        address = on_loopback(listeners("KAFKA_ADVERTISED_LISTENERS")["HOST"])
        admin = AdminClient({"bootstrap.servers": address, "log_level": 0})

        def answers():
            assert process.poll() is None
            with suppress(KafkaException):
                return admin.list_topics(timeout=1).brokers

        wait_for(answers, "Apache Kafka")
        yield SimpleNamespace(
            address=address, admin=admin, on_loopback=on_loopback, java=java, properties=properties
        )
    finally:
        process.kill()
        process.wait()


def check_broker(broker):
    [described] = broker.admin.describe_configs([ConfigResource("broker", "1")]).values()
    given = {line.partition("=")[0] for line in broker.properties.read_text().split()}
    assert given <= {name for name, entry in described.result().items() if entry.value is not None}

    _, script, *arguments = services()["kafka"]["healthcheck"]["test"]
    tool = {"kafka-broker-api-versions.sh": "org.apache.kafka.tools.BrokerApiVersionsCommand"}
    command = [*broker.java, tool[Path(script).name], *map(broker.on_loopback, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, timeout=120)


@pytest.mark.kafka
def test_two_workers_score_the_demos_feeds_for_a_reader_on_the_host(broker, image_volume, tmp_path):
    check_broker(broker)
    volumes = {target: tmp_path / source for target, source in mounts("worker").items()}
    with closing(Deployment(broker, tmp_path)) as deployment:

        def container(name):
            variables = services()[name]["environment"]
            address = broker.on_loopback(variables["NEWSIEVE_BROKER"])
            return Container(deployment, variables, address, image_volume | volumes)

        worker, story = services()["worker"], services()["story"]
        workers = [container("worker").start(image_command(worker.get("command"))).ready() for _ in range(2)]

        def shares():
            return [len(process.partitions()) for process in workers]

        half = int(worker["environment"]["NEWSIEVE_PARTITIONS"]) // 2
        workers[0].wait_for(lambda: shares() == [half, half], "the partitions to be shared")
        for check in (IMAGE_HEALTH_CHECK, worker["healthcheck"]["test"][1:]):
            assert container("worker").run(check, metrics_port=workers[0].port).returncode == 0

        folder = mounts("story")[story["working_dir"]]
        published = container("story").run(image_command(story["command"]), cwd=folder)
        assert published.returncode == 0, published.stderr
        deployment.drain(articles=True)

        tailed = newsieve("tail", "--from-beginning", "--no-follow", **deployment.settings).stdout
        expected = json_lines(newsieve("score", *FEEDS).stdout)
        assert len(json_lines(tailed)) == len(expected) > 0
        assert distinct(json_lines(tailed)) == distinct(expected)
        assert [process.stop() for process in workers] == [0, 0]
        assert container("worker").run(IMAGE_HEALTH_CHECK, metrics_port=workers[0].port).returncode == 1
    assert len(list(tmp_path.glob("state/*/*.sqlite"))) == 2 * half + 1, (
        "one file for each partition of both inputs, handed over"
    )
    [volume] = image_volume.values()
    wait_for(lambda: list(volume.rglob("*.nbc")), "compiled code on the volume, since the rest is read-only")
