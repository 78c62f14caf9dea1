"""deploy/kubernetes: its parts fit together, and the pod's worker runs on a secured Kafka."""

import shutil

from tests.deploy.container import Container
from tests.deploy.shipped import IMAGE_PORT, KUBERNETES, image_command, instructions
from tests.rig.basics import json_lines
from tests.rig.kafka import PASSWORD

TEMPLATE = KUBERNETES["Deployment"]["spec"]["template"]
POD = TEMPLATE["spec"]
[WORKER] = POD["containers"]
VALUES = {variable["name"]: variable["value"] for variable in WORKER["env"] if "value" in variable}
SECRETS = {v["name"]: v["valueFrom"]["secretKeyRef"] for v in WORKER["env"] if "valueFrom" in v}
SCALER = KUBERNETES["ScaledObject"]["spec"]
[TRIGGER] = SCALER["triggers"]
PROBES = [WORKER[f"{kind}Probe"]["httpGet"] for kind in ("startup", "liveness", "readiness")]


def pod(deployment, image_volume):
    """The worker's container, with a Secret that holds the test broker's credentials."""
    kafka, paths = deployment.kafka, {}
    volumes = {volume["name"]: volume for volume in POD["volumes"]}
    for mount in WORKER["volumeMounts"]:
        if secret := volumes[mount["name"]].get("secret"):
            folder = paths[mount["mountPath"]] = deployment.folder / mount["name"]
            folder.mkdir()
            for item in secret["items"]:
                shutil.copy({"ca.crt": kafka.folder / "ca.pem"}[item["key"]], folder / item["path"])
        else:
            paths[mount["mountPath"]] = image_volume.get(
                mount["mountPath"], deployment.folder / mount["name"]
            )
    assert image_volume.keys() <= paths.keys()
    secret = {"username": "admin", "password": PASSWORD}
    variables = VALUES | {name: secret[reference["key"]] for name, reference in SECRETS.items()}
    return Container(deployment, variables, kafka.listener("SASLTLS"), paths)


def test_the_pod_scores_passes_its_probes_and_commits_where_the_scaler_looks(deployment, image_volume):
    deployment.create_topics()  # one broker cannot hold the three replicas that the pod would ask for
    container = pod(deployment, image_volume)
    worker = container.start(image_command(WORKER["args"])).ready()
    assert [worker.get(probe["path"])[0] for probe in PROBES] == [200] * 3
    deployment.publish([{"topic": "ferry", "text": "Twelve people died."}] * 2)
    deployment.drain()
    assert [output["novel"] for output in deployment.outputs()] == [True, False]

    group, topic = (
        f"{deployment.settings['namespace']}.{TRIGGER['metadata'][name]}"
        for name in ("consumerGroup", "topic")
    )
    with deployment.consumer(**{"group.id": group}) as consumer:
        assert sum(max(at.offset, 0) for at in consumer.committed(deployment.partitions(topic), 30)) == 2
    worker.wait_for(lambda: worker.metric("newsieve_assigning_stories"), "the stories to be taken up")
    assert worker.stop() == 0
    assert json_lines(worker.log)[-1]["message"] == "stopped"
    assert PASSWORD not in worker.log
    assert len(list(deployment.folder.glob("state/*/*.sqlite"))) == 4 + 1  # and one for `articles`
    assert list(container.home.iterdir()) == []


def test_a_rollout_at_full_scale_can_finish(deployment, image_volume):
    """Its extra pod gets no partition, and must be ready all the same before an old one is stopped."""
    deployment.create_topic(deployment.names.sentences, 1)
    deployment.create_topics()
    container = pod(deployment, image_volume)
    workers = [container.start(image_command(WORKER["args"])).ready() for _ in range(2)]
    workers[-1].wait_for(lambda: any("partitions []" in worker.log for worker in workers), "an idle worker")
    for worker in workers:
        worker.ready()


def test_the_scaler_connects_as_the_workers_do_and_stops_at_the_partition_count():
    metadata, authentication = TRIGGER["metadata"], KUBERNETES["TriggerAuthentication"]
    assert SCALER["scaleTargetRef"]["name"] == KUBERNETES["Deployment"]["metadata"]["name"]
    assert SCALER["maxReplicaCount"] == int(VALUES["NEWSIEVE_PARTITIONS"])
    assert VALUES[metadata["bootstrapServersFromEnv"]] == VALUES["NEWSIEVE_BROKER"]
    assert (metadata["tls"], VALUES["NEWSIEVE_SECURITY_PROTOCOL"]) == ("enable", "SASL_SSL")
    assert metadata["sasl"] == VALUES["NEWSIEVE_SASL_MECHANISM"].lower().replace("-sha-", "_sha")
    assert all(isinstance(value, str) for value in metadata.values())

    assert TRIGGER["authenticationRef"]["name"] == authentication["metadata"]["name"]
    references = {
        reference["parameter"]: reference for reference in authentication["spec"]["secretTargetRef"]
    }
    for name in ("username", "password"):
        assert references[name] == SECRETS[f"NEWSIEVE_SASL_{name.upper()}"] | {"parameter": name}


def test_selectors_and_ports_lead_to_the_worker():
    labels, service = TEMPLATE["metadata"]["labels"], KUBERNETES["Service"]["spec"]
    assert service["selector"] == labels
    for kind in ("Deployment", "PodDisruptionBudget"):
        assert KUBERNETES[kind]["spec"]["selector"]["matchLabels"] == labels
    ports = {port["name"]: port["containerPort"] for port in WORKER["ports"]}
    named = [probe["port"] for probe in PROBES] + [port["targetPort"] for port in service["ports"]]
    assert {ports[name] for name in named} == {IMAGE_PORT}


def test_the_pod_is_unprivileged_and_has_time_to_drain():
    context = POD["securityContext"] | WORKER["securityContext"]
    assert instructions("USER") == [f"{context['runAsUser']}:{context['runAsGroup']}"]
    assert context["runAsUser"] != 0
    assert context["readOnlyRootFilesystem"]
    assert (context["allowPrivilegeEscalation"], context["capabilities"]) == (False, {"drop": ["ALL"]})
    assert POD["terminationGracePeriodSeconds"] > float(VALUES["NEWSIEVE_SHUTDOWN_SECONDS"])


def test_a_rebuild_neither_fails_a_rollout_nor_draws_more_workers_nor_excuses_an_eviction():
    """The guide says that the pod's disk holds what rebuilds in 25 minutes."""
    assert KUBERNETES["Deployment"]["spec"]["progressDeadlineSeconds"] >= 2 * 25 * 60
    assert TRIGGER["metadata"]["excludePersistentLag"] == "true"
    assert KUBERNETES["PodDisruptionBudget"]["spec"]["unhealthyPodEvictionPolicy"] == "IfHealthyBudget"
