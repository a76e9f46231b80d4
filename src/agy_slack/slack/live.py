"""The transport to real Slack: slack-sdk on pooled connections, with its own retries off."""

import logging
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import contextmanager

import aiohttp
from slack_sdk.errors import SlackApiError
from slack_sdk.web.async_client import AsyncWebClient
from slack_sdk.web.async_slack_response import AsyncSlackResponse
from yarl import URL

from agy_slack.config.model import Network
from agy_slack.errors import Refused
from agy_slack.parse.links import LOOPBACK, PUBLIC_FILE_HOST, slack_domain
from agy_slack.slack.route import certificate_fix, proxy_for, trust
from agy_slack.text import one_line
from agy_slack.wire import ConnectionLost, Download, Moved, NotConnected, Reply

_REDIRECTS = (301, 302, 303, 307, 308)
_UPLOAD_CHUNK = 64 * 1024
_PROXY_FIX = "Check HTTPS_PROXY and its password, or `proxy` in your profile, where `install` saved it."
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=5)


def is_file_host(root: URL, url: URL) -> bool:
    """The API root's own origin, or HTTPS within the same Slack domain."""
    same_host = url.host == root.host or (url.host in LOOPBACK and root.host in LOOPBACK)
    if same_host and (url.scheme, url.port) == (root.scheme, root.port):
        return True
    domain = slack_domain(root.host or "")
    return domain is not None and url.scheme == "https" and slack_domain(url.host or "") == domain


async def _refuse_redirects(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
    """Following one would repeat a write, or carry its text to another host."""
    response = await send(request)
    if response.status in _REDIRECTS:
        response.close()
        raise ConnectionLost
    return response


@contextmanager
def _network_errors(network: Network) -> Iterator[None]:
    try:
        yield
    except aiohttp.ClientConnectorCertificateError as error:
        why = one_line(getattr(error.certificate_error, "verify_message", "") or str(error.certificate_error))
        raise NotConnected(
            f"the certificate of {error.host} is not trusted: {why}", fix=certificate_fix(network)
        ) from None
    except aiohttp.ClientProxyConnectionError as error:
        raise NotConnected(f"the proxy {error.host}:{error.port} does not answer", fix=_PROXY_FIX) from None
    except aiohttp.ClientHttpProxyError as error:
        raise NotConnected(f"the proxy answered HTTP {error.status}", fix=_PROXY_FIX) from None
    except aiohttp.ClientConnectorError as error:
        raise NotConnected(f"{error.host}: {one_line(str(error.os_error))}") from None
    except aiohttp.InvalidURL:  # Its own text can hold the proxy's password.
        fix = "Check HTTPS_PROXY. In its password, write # as %23 and / as %2F."
        raise NotConnected("an address is not a valid URL", fix=fix) from None
    except aiohttp.ConnectionTimeoutError:
        raise NotConnected("connecting timed out") from None
    except aiohttp.ClientError, OSError:
        raise ConnectionLost from None


class LiveTransport:
    def __init__(self, token: str, api_url: str, network: Network) -> None:
        self._root, self._network = URL(api_url), network
        self._http = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=trust(network) if self._root.scheme == "https" else True),
            timeout=_TIMEOUT,
            middlewares=[_refuse_redirects],
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        silent = logging.Logger("slack_sdk", logging.CRITICAL)  # Its debug log holds message text.
        self._client = AsyncWebClient(token, api_url, session=self._http, retry_handlers=[], logger=silent)
        self._client.proxy = proxy_for(self._root, network)

    def use_token(self, token: str) -> None:
        self._client.token = token

    async def call(self, method: str, params: Mapping[str, str]) -> Reply:
        with _network_errors(self._network):
            try:
                response = await self._client.api_call(method, data=dict(params))
            except SlackApiError as error:
                if not isinstance(error.response, AsyncSlackResponse):
                    return Reply(error.response.status, None)
                response = error.response
            except aiohttp.ClientError:  # One for a certificate is a ValueError too.
                raise
            except AttributeError, ValueError, RecursionError:  # How slack-sdk meets a body that it cannot read.
                raise ConnectionLost from None
        body = response.data if isinstance(response.data, dict) else None
        return Reply(response.status_code, body, {name.lower(): value for name, value in response.headers.items()})

    async def upload(self, url: str, data: bytes, moved: Moved) -> int:
        async def chunks() -> AsyncIterator[bytes]:
            for start in range(0, len(data), _UPLOAD_CHUNK):
                yield data[start : start + _UPLOAD_CHUNK]
                moved()

        target, headers = self._file_host(URL(url)), {"Content-Length": str(len(data))}
        with _network_errors(self._network):
            async with self._http.post(
                target, data=chunks(), headers=headers, proxy=proxy_for(target, self._network)
            ) as response:
                return response.status

    async def download(self, url: str, limit: int, moved: Moved) -> Download:
        target, headers = URL(url), {"Authorization": f"Bearer {self._client.token}"}
        with _network_errors(self._network):
            for _ in range(5):
                if target.scheme == "https" and target.host == PUBLIC_FILE_HOST and slack_domain(self._root.host or ""):
                    headers = {}  # For good, so that it cannot send the token back to a page of its choosing.
                else:
                    self._file_host(target)
                async with self._http.get(
                    target,
                    headers=headers,
                    proxy=proxy_for(target, self._network),
                    allow_redirects=False,
                    middlewares=(),
                ) as response:
                    if response.status in _REDIRECTS:
                        target = target.join(URL(response.headers.get("Location", "")))
                        continue
                    data = bytearray()
                    while len(data) <= limit and (chunk := await response.content.read(limit + 1 - len(data))):
                        data += chunk
                        moved()
                    return Download(response.status, response.content_type, bytes(data))
        raise ConnectionLost

    def _file_host(self, url: URL) -> URL:
        if not is_file_host(self._root, url):
            raise Refused(f"The file is at {one_line(url.host or '?')}, which is not Slack.", "Open its link instead.")
        return url

    async def close(self) -> None:
        await self._http.close()
