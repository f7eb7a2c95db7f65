//! Keeps other sites' pages, and other people on the network, from using the server.

use std::net::{IpAddr, SocketAddr};

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{AppendHeaders, IntoResponse, Response};
use subtle::ConstantTimeEq;

const POLICY: &str =
    "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

#[derive(Clone)]
pub struct Guard {
    /// What `--host` said.
    name: String,
    address: SocketAddr,
    /// Off loopback, nothing is served without it.
    token: Option<String>,
}

impl Guard {
    pub fn new(name: &str, address: SocketAddr) -> Self {
        let token =
            (!address.ip().is_loopback()).then(|| format!("{:032x}", rand::random::<u128>()));
        Self { name: name.to_owned(), address, token }
    }

    /// The address for the person to open.
    pub fn url(&self) -> String {
        let query = self.token.as_ref().map(|token| format!("?token={token}"));
        format!("http://{}/{}", self.address, query.unwrap_or_default())
    }

    /// A browser shares a host's cookies between its ports.
    fn cookie(&self) -> Option<String> {
        Some(format!("spider-{}={}", self.address.port(), self.token.as_ref()?))
    }

    /// The token comes in the first address, and from then on in a cookie.
    fn admits(&self, request: &Request) -> bool {
        let Some((token, cookie)) = self.token.as_ref().zip(self.cookie()) else { return true };
        let is_equal = |given: &str, wanted: &str| given.as_bytes().ct_eq(wanted.as_bytes()).into();
        let query = request.uri().query().unwrap_or_default().split('&');
        let cookies =
            request.headers().get_all(header::COOKIE).into_iter().flat_map(HeaderValue::to_str);
        query.filter_map(|part| part.strip_prefix("token=")).any(|given| is_equal(given, token))
            || cookies.flat_map(|line| line.split(';')).any(|given| is_equal(given.trim(), &cookie))
    }

    /// Another site can point a name of its own at this machine, so only known names pass.
    fn knows(&self, host: &str) -> bool {
        let Ok(authority) = host.parse::<Authority>() else { return false };
        let is_named = |name: &str| name.eq_ignore_ascii_case(authority.host());
        match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            _ if host.contains('@') => false,
            Ok(address) => address.is_loopback() || !self.address.ip().is_loopback(),
            Err(_) => is_named("localhost") || is_named(&self.name),
        }
    }
}

pub async fn check(State(guard): State<Guard>, request: Request, next: Next) -> Response {
    let [host, origin] = [header::HOST, header::ORIGIN]
        .map(|name| Some(request.headers().get(name)?.to_str().unwrap_or_default().to_owned()));
    let host = host.unwrap_or_default();
    let refuse = |advice: &'static str| (StatusCode::FORBIDDEN, advice).into_response();
    if !guard.knows(&host) {
        return refuse("this server doesn't answer to that Host");
    } else if origin.is_some_and(|origin| !origin.eq_ignore_ascii_case(&format!("http://{host}"))) {
        return refuse("this server answers only its own page");
    } else if !guard.admits(&request) {
        return refuse("open the whole address that `spider serve` printed, with its token");
    }
    let cookie =
        guard.cookie().map(|cookie| format!("{cookie}; Path=/; HttpOnly; SameSite=Strict"));
    let cookie = AppendHeaders(cookie.map(|cookie| (header::SET_COOKIE, cookie)));
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (cookie, headers, next.run(request).await).into_response()
}
