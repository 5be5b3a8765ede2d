"""Keeps a refused login from being tried again and again: cameras lock an account after about five."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field

from crowdgauge.capture.diagnosis import Diagnosis, Remedy
from crowdgauge.capture.probe import Reply
from crowdgauge.capture.source import Endpoint
from crowdgauge.clock import steady_s

HOLD_S = 1800
_SECOND_CHANCE_S = 45
"""For a login that has worked: a camera that is starting up may refuse everybody."""
_MOST_FOR_AN_ACCOUNT, _TRUSTED_S = 3, 5
_NEEDED = Diagnosis("The camera asks for a user name and password.", Remedy.MEND_LOGIN)
_REFUSED = Diagnosis(
    "The camera refused the user name or password. So that it does not lock the account, it is left alone "
    "for half an hour, or until you edit it or choose Connect again.",
    Remedy.MEND_LOGIN,
)


@dataclass
class _Account:
    """A recorder's channels share one."""

    trying: threading.Lock = field(default_factory=threading.Lock)
    held_until_s: dict[object, float] = field(default_factory=dict)
    """By address, or under None for all."""
    worked: set[object] = field(default_factory=set)
    worked_s: float = -math.inf
    refusals: int = 0


_accounts: defaultdict[object, _Account] = defaultdict(_Account)


def try_again(host: str) -> None:
    """At the operator's word."""
    for key in [each for each in _accounts if each[0] == host]:  # type: ignore[index]
        _accounts.pop(key, None)


def _account(endpoint: Endpoint) -> _Account:
    return _accounts[endpoint.host, endpoint.port, endpoint.user, endpoint.password]


def refused_later(endpoint: Endpoint) -> Diagnosis:
    """By a camera that asks for the login only once its stream is to start."""
    if not endpoint.holds_login:
        return _NEEDED
    _account(endpoint).held_until_s[endpoint.url] = steady_s() + HOLD_S
    return _REFUSED


def guarded(
    endpoint: Endpoint, probe: Callable[[], Reply | Diagnosis | None], now_s: Callable[[], float] = steady_s
) -> Reply | Diagnosis | None:
    """What `probe` finds, unless its login is refused or has just been."""
    account, address = _account(endpoint), endpoint.url
    in_doubt = endpoint.holds_login and now_s() - account.worked_s > _TRUSTED_S
    with account.trying if in_doubt else nullcontext():
        if now_s() < max(account.held_until_s.get(each, -math.inf) for each in (address, None)):
            return _REFUSED
        if not isinstance(reply := probe(), Reply):
            return reply
        if reply.code not in (401, 403):
            if reply.code < 300:
                account.worked_s, account.refusals = now_s(), 0
                account.worked.add(address)
            return reply
        if not endpoint.holds_login:
            return _NEEDED
        account.refusals += 1
        forgiven = address in account.worked and account.refusals <= _MOST_FOR_AN_ACCOUNT
        for held in (address, *[None] * (account.refusals >= _MOST_FOR_AN_ACCOUNT)):
            account.held_until_s[held] = now_s() + (_SECOND_CHANCE_S if forgiven else HOLD_S)
        account.worked.discard(address)
        return _REFUSED
