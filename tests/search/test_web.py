import gzip
import logging
import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import pytest

from cip.config import SearchSettings
from cip.errors import CipError
from cip.search.results import Hit, Search
from cip.search.web import transport
from cip.search.web.providers import default_requests_per_minute, web_provider
from tests.search_server import Fault, SearchServer

KEY = "k3y-0123456789abcdef"
HITS = [Hit(f"Page {n}", f"https://example.org/{n}", f"Café fact {n}.") for n in range(5)]
every_provider = pytest.mark.parametrize("provider", ["wikipedia", "brave", "tavily", "searxng"])


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("BRAVE_API_KEY", KEY)
    monkeypatch.setenv("TAVILY_API_KEY", KEY)
    monkeypatch.setattr("cip.search.web.providers.FIRST_WAIT_S", 0.001)
    with SearchServer(lambda query: [] if query == "void" else HITS, key=KEY) as server:
        yield server


def search(server, provider, query="mine flood", timeout_s=30, **settings):
    settings = SearchSettings(provider=provider, **{"url": server.url, **settings})
    return web_provider(settings).search(query, timeout_s)


@every_provider
def test_the_best_hits_come_back_in_order(server, provider):
    assert search(server, provider, "café & flood") == Search("café & flood", "ok", HITS[:3])
    assert [(r.provider, r.query) for r in server.requests] == [(provider, "café & flood")]


@every_provider
def test_no_hits_is_not_a_failure(server, provider):
    assert search(server, provider, "void") == Search("void", "nothing_found")


@every_provider
@pytest.mark.parametrize("query", ["a " * 90, "flooded " * 90, "雨" * 900, "half \ud83d pair"])
def test_any_query_is_made_to_fit(server, provider, query):
    assert search(server, provider, query) == Search(query, "ok", HITS[:3])


def test_a_blank_query_is_not_sent(server):
    assert search(server, "brave", " \n - ").status == "nothing_found"
    assert server.requests == []


@pytest.mark.parametrize(("provider", "path"), [("wikipedia", "/w/api.php"), ("searxng", "/")])
def test_url_is_a_site_or_the_endpoint(server, provider, path):
    assert search(server, provider, url=server.url + path).status == "ok"


def test_wikipedia_gets_the_contact_and_is_asked_for_plain_introductions(server):
    search(server, "wikipedia", contact="zoë@example.org\n")
    (request,) = server.requests
    assert request.headers["user-agent"].endswith(" (zo%C3%AB@example.org)")
    assert request.fields.items() >= {"exintro": "1", "explaintext": "1"}.items()


def test_odd_entries_are_skipped_and_markup_is_removed(server):
    entries = [
        None,
        {"title": "Script", "url": "javascript:alert(1)"},
        {"title": 7, "url": "https://example.org/7"},
        {"title": "<b>A</b>", "url": "https://example.org/a", "description": "It&#x27;s \ud83dso."},
        {"title": "Twice", "url": "https://example.org/a"},
        {"title": "Bare", "url": "https://example.org/b"},
    ]
    server.faults.append(Fault(200, {"web": {"results": entries}}))
    assert search(server, "brave").hits == [
        Hit("A", "https://example.org/a", "It's so."),
        Hit("Bare", "https://example.org/b", ""),
    ]


@every_provider
def test_transient_faults_are_retried(server, provider):
    server.faults.extend([Fault(502), Fault(None), Fault(408)])
    assert search(server, provider).status == "ok"


def brave_limit(limit, remaining, reset):
    names = ("X-RateLimit-Limit", "X-RateLimit-Remaining", "X-RateLimit-Reset")
    return Fault(429, headers=dict(zip(names, (limit, remaining, reset), strict=True)))


def engines_down(reason):
    return Fault(200, {"results": [], "unresponsive_engines": [["bing", reason]]})


@pytest.mark.parametrize(
    ("provider", "fault", "status", "tries", "says"),
    [
        ("wikipedia", Fault(429), "throttled", 4, "4 tries"),
        ("wikipedia", Fault(503), "throttled", 4, "503"),
        ("wikipedia", Fault(200, {"error": {"code": "ratelimited"}}), "throttled", 4, "ratelim"),
        ("wikipedia", Fault(200, {"error": {"code": "x", "info": "Bad"}}), "failed", 1, "Bad"),
        ("brave", Fault(422), "failed", 1, "BRAVE_API_KEY"),
        ("brave", Fault(422, {"error": {"code": "VALIDATION"}}), "failed", 1, "brave: HTTP 422"),
        ("brave", Fault(429, {"error": {"code": "QUOTA_LIMITED"}}), "throttled", 1, "quota"),
        ("brave", brave_limit("1, 2000", "1, 0", "1, 86400"), "throttled", 1, "86400 s"),
        ("brave", brave_limit("50, 0", "0, 0", "0, 86400"), "throttled", 4, "429"),
        ("tavily", Fault(401), "failed", 1, "TAVILY_API_KEY"),
        ("tavily", Fault(432, {"detail": {"error": "Upgrade"}}), "throttled", 1, "Upgrade"),
        ("tavily", Fault(433), "throttled", 1, "quota"),
        ("tavily", Fault(429, headers={"Retry-After": "600"}), "throttled", 1, "600 s"),
        ("tavily", Fault(429, headers={"Retry-After": "nan"}), "throttled", 4, "429"),
        ("tavily", Fault(429, headers={"Retry-After": "soon"}), "throttled", 4, "429"),
        ("tavily", Fault(500, b"<html>"), "failed", 4, "500"),
        ("tavily", Fault(None), "failed", 4, "connection"),
        ("searxng", Fault(403), "failed", 1, "settings.yml"),
        ("searxng", Fault(429), "throttled", 1, "limiter"),
        ("searxng", engines_down("Suspended: too many requests"), "throttled", 1, "bing"),
        ("searxng", engines_down("timeout"), "failed", 4, "bing: timeout"),
    ],
)
def test_each_fault_has_its_status(server, provider, fault, status, tries, says):
    server.faults.extend([fault] * 9)
    result = search(server, provider)
    assert (result.status, result.hits, len(server.requests)) == (status, [], tries)
    assert says in result.error


@pytest.mark.parametrize(
    "fault",
    [Fault(429, headers={"Retry-After": "0.2"}), brave_limit("1, 2000", "0, 9", "0.2, 86400")],
)
def test_a_named_wait_is_obeyed(server, fault):
    server.faults.append(fault)
    assert search(server, "brave").status == "ok"
    assert server.requests[1].time - server.requests[0].time >= 0.2


def test_retry_after_may_be_a_date(server):
    server.faults.append(Fault(429, headers={"Retry-After": formatdate(time.time() + 600)}))
    assert search(server, "tavily").status == "throttled"
    assert len(server.requests) == 1


@every_provider
@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"<html>Sign in</html>",
        b"\xff\xfe\xfd",
        pytest.param(b"[" * 100_000, id="deep"),
        [],
        {},
        {"results": "x", "web": {"results": {}}, "query": {"pages": None}},
        {"results": [1], "web": {"results": [1]}, "query": {"pages": [1]}},
    ],
)
def test_a_malformed_body_is_a_failure(server, provider, body):
    server.faults.append(Fault(200, body))
    result = search(server, provider)
    assert result.status == "failed"
    assert "not this service's JSON" in result.error


@pytest.mark.parametrize("zipped", [False, True])
def test_a_huge_body_is_a_failure(server, zipped):
    body = b'{"results": []}' + b" " * transport.MAX_BODY_BYTES
    packed = Fault(200, gzip.compress(body), {"Content-Encoding": "gzip"})
    server.faults.append(packed if zipped else Fault(200, body))
    result = search(server, "searxng")
    assert result.status == "failed"
    assert "larger than" in result.error


@pytest.mark.parametrize(("delay_s", "byte_delay_s"), [(60, 0), (0, 0.05)])
def test_a_slow_server_is_left_at_the_deadline(server, delay_s, byte_delay_s):
    server.delay_s = delay_s
    server.faults.append(Fault(200, b'{"results": []}' + b" " * 999, byte_delay_s=byte_delay_s))
    result = search(server, "searxng", timeout_s=0.2)
    assert result.status == "failed"
    assert "deadline" in result.error


def test_a_redirect_is_followed_only_within_the_server(server):
    server.faults.append(Fault(307, headers={"Location": "/search"}))
    assert search(server, "tavily").status == "ok"
    with SearchServer() as other:
        server.faults.append(Fault(307, headers={"Location": f"{other.url}/res/v1/web/search"}))
        assert search(server, "brave").status == "failed"
    assert other.requests == []
    server.faults.extend([Fault(307, headers={"Location": "/search"})] * 9)
    assert "too many redirects" in search(server, "tavily").error


@pytest.mark.parametrize("provider", ["brave", "tavily"])
def test_the_key_is_in_no_error_log_or_pickle(server, provider, caplog):
    caplog.set_level(logging.DEBUG)
    server.faults.append(Fault(401, {"detail": {"error": f"{KEY} is wrong. " * 99}}))
    built = web_provider(SearchSettings(provider=provider, url=server.url))
    error = built.search("flood", 30).error
    assert "[key] is wrong" in error
    assert KEY[:4] not in error + caplog.text + str(pickle.dumps(built))


def test_threads_share_a_provider(server):
    server.find = lambda query: [Hit(query, "https://example.org", "")]
    provider = web_provider(SearchSettings(provider="searxng", url=server.url))
    queries = [f"q{n}" for n in range(16)]
    with ThreadPoolExecutor(16) as pool:
        results = pool.map(lambda query: provider.search(query, 30), queries)
    assert [result.hits[0].title for result in results] == queries


@pytest.mark.parametrize(
    ("settings", "says"),
    [
        ({"provider": "brave"}, "Set BRAVE_API_KEY"),
        ({"provider": "tavily"}, "Set TAVILY_API_KEY"),
        ({"provider": "tavily", "api_key_env": "OTHER_API_KEY"}, "Set OTHER_API_KEY"),
        ({"provider": "tavily", "api_key_env": KEY}, "not hold the key"),
        ({"provider": "tavily", "api_key_env": "BROKEN_API_KEY"}, "BROKEN_API_KEY holds"),
        ({"provider": "searxng", "url": "localhost:8888"}, "search.url"),
        ({"provider": "searxng", "url": "http://localhost:port"}, "search.url"),
        ({"provider": "none"}, "no web provider"),
    ],
)
def test_bad_settings_are_explained_before_any_search(monkeypatch, settings, says):
    monkeypatch.setenv("BROKEN_API_KEY", f"{KEY}\nmore")
    with pytest.raises(CipError, match=says) as raised:
        web_provider(SearchSettings(**settings))
    assert KEY not in str(raised.value)


@pytest.mark.parametrize(
    ("settings", "limit"),
    [
        ({"provider": "wikipedia"}, 10),
        ({"provider": "wikipedia", "contact": "me@example.org"}, 200),
        ({"provider": "wikipedia", "url": "https://de.wikipedia.org"}, 10),
        ({"provider": "wikipedia", "url": "http://127.0.0.1:8080"}, None),
        ({"provider": "brave"}, 3000),
        ({"provider": "tavily"}, 100),
        ({"provider": "searxng", "url": "http://127.0.0.1:8080"}, None),
        ({"provider": "none"}, None),
    ],
)
def test_default_limits(settings, limit):
    assert default_requests_per_minute(SearchSettings(**settings)) == limit
