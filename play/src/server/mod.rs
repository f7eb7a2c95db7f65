//! Serves the page, and hands its requests to [`Routes`].

mod guard;

use std::io::{self, Write};
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, Uri, header};
use axum::response::IntoResponse;
use axum::routing::get;
use axum::{Json, Router, middleware};
use guard::Guard;
use include_dir::{Dir, include_dir};
use serde_json::Value;
use spider_gym_io::command::note;

use crate::{Controller, Failure, Routes};

/// Bots think on these threads, so the one that answers requests never waits for them.
const MAX_THINKERS: usize = 32;

static PAGE: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/page");

/// Prints its address, and serves until the program is ended.
pub fn serve(controller: Controller, host: &str, port: u16) -> Result<()> {
    controller.saved_games()?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .max_blocking_threads(MAX_THINKERS)
        .enable_all()
        .build()?;
    runtime.block_on(async {
        let listener = tokio::net::TcpListener::bind((host, port)).await;
        let listener = listener.with_context(|| format!("can't listen on {host}, port {port}"))?;
        let guard = Guard::new(host, listener.local_addr()?);
        writeln!(io::stdout(), "{}", guard.url())?;
        let place = controller.history.store.name();
        note(format_args!("Your games are saved in {place}. Ctrl-C stops the server."));
        let api = get(answer).post(answer).layer(DefaultBodyLimit::max(Routes::LIMITS[1] + 1));
        let router = Router::new().route("/api/{*path}", api).fallback(get(file));
        let router = router.layer(middleware::from_fn_with_state(guard, guard::check));
        Ok(axum::serve(listener, router.with_state(Arc::new(Routes::new(controller)))).await?)
    })
}

async fn file(address: Uri) -> Result<impl IntoResponse, StatusCode> {
    let name = address.path().strip_prefix('/').filter(|name| !name.is_empty());
    let name = name.unwrap_or("index.html");
    let kind = match name.rsplit('.').next() {
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        Some("json") => "application/manifest+json",
        _ => "text/html; charset=utf-8",
    };
    let file = PAGE.get_file(name).ok_or(StatusCode::NOT_FOUND)?;
    Ok(([(header::CONTENT_TYPE, kind)], file.contents()))
}

async fn answer(
    State(routes): State<Arc<Routes>>,
    Path(path): Path<String>,
    body: Bytes,
) -> Result<Json<Value>, (StatusCode, String)> {
    let handled = tokio::task::spawn_blocking(move || routes.handle(&path, body.into())).await;
    let handled = handled.unwrap_or_else(|cause| Err(Failure(500, cause.to_string())));
    handled.map(Json).map_err(|Failure(status, text)| (status.try_into().unwrap_or_default(), text))
}
