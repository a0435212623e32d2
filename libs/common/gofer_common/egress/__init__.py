"""One policy for every address that a tenant supplies, and the proxy that enforces it."""

from gofer_common.egress.policy import EgressPolicy, check_url, load_policy, parse_allow_hosts
from gofer_common.egress.proxy import EgressProxy

__all__ = ["EgressPolicy", "EgressProxy", "check_url", "load_policy", "parse_allow_hosts"]
