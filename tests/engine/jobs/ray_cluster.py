"""A Ray head that runs nothing and a second node with two CPUs, on loopback, until standard input closes.

The head takes ray:// clients on the port that is the one argument.
"""

import sys
from unittest.mock import patch

from ray._private.node import Node
from ray.cluster_utils import Cluster

if __name__ == "__main__":
    node = {"node_ip_address": "127.0.0.1", "object_store_memory": 80 * 2**20, "include_dashboard": False}
    head = {**node, "num_cpus": 0, "ray_client_server_port": int(sys.argv[1])}
    # The head's API server asks cloud metadata addresses where it runs, even with usage statistics off.
    with patch.object(Node, "start_api_server"):
        cluster = Cluster(initialize_head=True, head_node_args=head)
    cluster.add_node(**node, num_cpus=2, wait=False)
    print(cluster.address, flush=True)
    sys.stdin.read()
    cluster.shutdown()
