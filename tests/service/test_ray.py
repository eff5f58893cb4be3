"""A real Ray cluster on loopback: a head, and two nodes of one core each."""

import secrets

import psutil
import pytest

from benchmarks.serving import Server, until
from tests.service.stories import calls_made, plan, shown, wait_for


@pytest.fixture(scope="module")
def cluster():
    with pytest.MonkeyPatch.context() as patch:
        # Ray reads these as it is imported. Despite its name, the first keeps it to loopback on any system.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        patch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
        from ray._private.node import Node
        from ray.cluster_utils import Cluster

        # Even with the dashboard and usage reports off, this process would probe for a cloud's metadata server.
        patch.setattr(Node, "start_api_server", lambda *arguments, **options: None)
        started = Cluster(enable_token_auth=True)
        try:
            for cores in (0, 1, 1):
                started.add_node(num_cpus=cores, include_dashboard=False, no_monitor=True, node_ip_address="127.0.0.1")
            yield started
        finally:
            started.shutdown()


def actors(node):
    raylet = psutil.Process(node.all_processes["raylet"][0].process.pid)
    return [one for one in raylet.children() if "PanelwrightWorker" in one.name() + "".join(one.cmdline())]


def test_two_workers_draw_the_same_pictures_and_a_killed_one_costs_only_its_call(cluster, server, tmp_path, quick):
    alone = server.settled(server.create(plan(9)))
    with Server(tmp_path / "library", "--profile", quick, "--ray", cluster.address) as spread:
        assert spread.metric("panelwright_workers") == 2
        name = spread.create(plan(9))
        wait_for(spread, name, "merge_renderer")
        # Only this story is running, so both workers are drawing its panels.
        until(lambda: spread.metric("panelwright_workers_busy") == 2)
        # With its node gone, the worker has nowhere to start again, and the other must finish alone.
        doomed, spared = cluster.worker_nodes
        [victim] = actors(doomed)
        victim.kill()
        cluster.remove_node(doomed, allow_graceful=False)
        together = spread.settled(name)
        assert (together["state"], shown(together)) == ("done", shown(alone))
        assert calls_made(spread, name) == calls_made(server, alone["name"])
        assert spread.metric("panelwright_workers_lost_total") >= 1
        drawn = 'panelwright_tool_seconds_count{tool="merge_panels"}'
        assert spread.metric(drawn) == sum(tool == "merge_panels" for tool, _ in calls_made(spread, name))
    assert until(lambda: not actors(spared))
