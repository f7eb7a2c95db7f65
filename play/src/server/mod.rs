//! Serves the page, and hands its requests to [`Routes`].

mod guard;

use std::io::{self, Write};
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, header};
use axum::routing::get;
use axum::{Json, Router, middleware};
use guard::Guard;
use serde_json::Value;
use spider_gym_io::command::note;

use crate::{Controller, Failure, Routes};

/// Bots think on these threads, so the one that answers requests never waits for them.
const MAX_THINKERS: usize = 32;

macro_rules! page_files {
    ($($kind:literal: $($name:literal)*;)*) => {
        &[$($((concat!("/", $name), $kind, include_str!(concat!("../../page/", $name))),)*)*]
    };
}

const FILES: &[(&str, &str, &str)] = page_files![
    "text/html; charset=utf-8": "index.html";
    "text/css": "style.css" "cards.css";
    "image/svg+xml": "icon.svg" "deck.svg";
    "text/javascript": "advice.js" "app.js" "backend.js" "cards.js" "chart.js" "controls.js" "dom.js"
        "ending.js" "game.js" "input.js" "mine.js" "motion.js" "records.js" "review.js" "table.js";
];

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
        note(format_args!(
            "Your games are saved in {}. Ctrl-C stops the server.",
            controller.store.name()
        ));
        let guard = middleware::from_fn_with_state(guard, guard::check);
        Ok(axum::serve(listener, router(controller).layer(guard)).await?)
    })
}

fn router(controller: Controller) -> Router {
    let api = get(answer).post(answer).layer(DefaultBodyLimit::max(Routes::LIMITS[1] + 1));
    let mut router = Router::new().route("/api/{*path}", api);
    for &(path, kind, contents) in FILES {
        let file = get(move || async move { ([(header::CONTENT_TYPE, kind)], contents) });
        router = router.route(path.strip_suffix("index.html").unwrap_or(path), file);
    }
    router.with_state(Arc::new(Routes::new(controller)))
}

async fn answer(
    State(routes): State<Arc<Routes>>,
    Path(path): Path<String>,
    body: Bytes,
) -> Result<Json<Value>, (StatusCode, String)> {
    let handled = tokio::task::spawn_blocking(move || routes.handle(&path, body.into())).await;
    let handled =
        handled.unwrap_or_else(|cause| Err(Failure { status: 500, text: cause.to_string() }));
    handled
        .map(Json)
        .map_err(|Failure { status, text }| (status.try_into().unwrap_or_default(), text))
}
