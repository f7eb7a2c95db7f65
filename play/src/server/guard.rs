//! Keeps other sites' pages, and other people on the network, from using the server.

use std::net::{IpAddr, SocketAddr};

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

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
        // It takes as long however much of a guess is right.
        let is_equal = |given: &str, wanted: &str| {
            given.len() == wanted.len()
                && given.bytes().zip(wanted.bytes()).fold(0, |all, (a, b)| all | (a ^ b)) == 0
        };
        let query = request.uri().query().unwrap_or_default().split('&');
        let cookies =
            request.headers().get_all(header::COOKIE).into_iter().flat_map(HeaderValue::to_str);
        query.filter_map(|part| part.strip_prefix("token=")).any(|given| is_equal(given, token))
            || cookies.flat_map(|line| line.split(';')).any(|given| is_equal(given.trim(), &cookie))
    }

    /// Another site can point a name of its own at this machine, so only known names pass.
    fn knows(&self, host: &str) -> bool {
        let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else {
            return false;
        };
        match authority.host().trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !self.address.ip().is_loopback(),
            Err(_) => ["localhost", &self.name]
                .iter()
                .any(|name| name.eq_ignore_ascii_case(authority.host())),
        }
    }
}

pub async fn check(State(guard): State<Guard>, request: Request, next: Next) -> Response {
    let [host, origin] = [header::HOST, header::ORIGIN]
        .map(|name| Some(request.headers().get(name)?.to_str().unwrap_or_default().to_owned()));
    let host = host.unwrap_or_default();
    if !guard.knows(&host) {
        return (StatusCode::FORBIDDEN, "this server doesn't answer to that Host").into_response();
    }
    if origin.is_some_and(|origin| !origin.eq_ignore_ascii_case(&format!("http://{host}"))) {
        return (StatusCode::FORBIDDEN, "this server answers only its own page").into_response();
    }
    if !guard.admits(&request) {
        let advice = "open the whole address that `spider serve` printed, with its token";
        return (StatusCode::FORBIDDEN, advice).into_response();
    }
    let mut response = next.run(request).await;
    let cookie = guard
        .cookie()
        .and_then(|cookie| format!("{cookie}; Path=/; HttpOnly; SameSite=Strict").parse().ok());
    response.headers_mut().extend(cookie.map(|cookie: HeaderValue| (header::SET_COOKIE, cookie)));
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    response
        .headers_mut()
        .extend(headers.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
