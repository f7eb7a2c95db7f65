//! The browser front end: one embedded page, and the routes that it calls.

mod games;
mod guard;
mod state;

use std::io::{self, Write};
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, header};
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use games::Games;
use guard::Guard;
use serde::Deserialize;
use spider_gym_cli::note;
use spider_gym_env::{DealId, Dealing, Suits};
use spider_gym_eval::{Deal, Record};
use state::PageState;

use crate::core::controller::{Command, Reply, Rival};
use crate::core::deals::Start;
use crate::{Controller, Deals, Earlier, Session};

const MAX_REQUEST: usize = 1 << 20;
/// Bots think on these threads, so the one that answers requests never waits for them.
const MAX_THINKERS: usize = 32;

macro_rules! page_files {
    ($($name:literal: $kind:literal),*) => {
        [$((concat!("/", $name), $kind, include_str!(concat!("../../page/", $name)))),*]
    };
}

const FILES: [(&str, &str, &str); 9] = page_files![
    "index.html": "text/html; charset=utf-8",
    "style.css": "text/css",
    "icon.svg": "image/svg+xml",
    "app.js": "text/javascript",
    "cards.js": "text/javascript",
    "input.js": "text/javascript",
    "motion.js": "text/javascript",
    "records.js": "text/javascript",
    "table.js": "text/javascript"
];

struct Server {
    controller: Controller,
    games: Games,
}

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
        let address = listener.local_addr()?;
        writeln!(io::stdout(), "http://{address}/")?;
        note(format_args!(
            "Your games are saved in {}. Ctrl-C stops the server.",
            controller.saves_path().display()
        ));
        let guard = middleware::from_fn_with_state(Guard::new(host, address), guard::check);
        Ok(axum::serve(listener, routes(controller).layer(guard)).await?)
    })
}

fn routes(controller: Controller) -> Router {
    let mut router = Router::new()
        .route("/api/games", post(start))
        .route("/api/games/{id}", get(show).post(obey))
        .route("/api/games/{id}/rivals", post(rivals));
    for (path, kind, contents) in FILES {
        let file = get(move || async move { ([(header::CONTENT_TYPE, kind)], contents) });
        router = router.route(path.strip_suffix("index.html").unwrap_or(path), file);
    }
    let server = Arc::new(Server { controller, games: Games::default() });
    router.layer(DefaultBodyLimit::max(MAX_REQUEST)).with_state(server)
}

type Failure = (StatusCode, String);
type Answer<T> = Result<Json<T>, Failure>;

#[derive(Deserialize)]
#[serde(tag = "mode", rename_all = "snake_case")]
enum NewGame {
    Play {
        #[serde(flatten)]
        which: Which,
        /// Don't go on with an unfinished game on this deal.
        #[serde(default)]
        fresh: bool,
    },
    Watch {
        #[serde(flatten)]
        which: Which,
        agent: Option<String>,
    },
    Replay {
        record: serde_json::Value,
    },
}

#[derive(Deserialize)]
struct Which {
    suits: Suits,
    deal: Option<String>,
    #[serde(default)]
    dealing: Dealing,
}

impl Which {
    fn start(self) -> Result<Start> {
        let id = self.deal.map_or(Ok(Deals::random_id()), |text| text.parse::<DealId>())?;
        Ok(Start { deal: Deal::Id(id), suits: self.suits, dealing: self.dealing })
    }
}

impl NewGame {
    fn session(self, controller: &Controller) -> Result<Session> {
        match self {
            Self::Play { which, fresh } => {
                let earlier = if fresh { Earlier::Ignore } else { Earlier::Resume };
                controller
                    .play(which.start()?, &controller.saved_games()?, earlier)?
                    .context("the deal was skipped")
            }
            Self::Watch { which, agent } => controller.watch(which.start()?, agent.as_deref()),
            Self::Replay { record } => {
                let record = Record::from_json(record)?;
                let replay = record.replay()?;
                Ok(Session::replay(record, replay))
            }
        }
    }
}

async fn start(State(server): State<Arc<Server>>, Json(new): Json<NewGame>) -> Answer<PageState> {
    think(move || {
        let session = new.session(&server.controller)?;
        let id = Games::new_id();
        let state = PageState::of(&id, &session, &server.controller, Reply::default());
        server.games.add(id, session);
        Ok(state)
    })
    .await
}

async fn show(State(server): State<Arc<Server>>, Path(id): Path<String>) -> Answer<PageState> {
    let session = server.games.open(&id).await.ok_or_else(no_such_game)?;
    Ok(Json(PageState::of(&id, &session, &server.controller, Reply::default())))
}

async fn obey(
    State(server): State<Arc<Server>>,
    Path(id): Path<String>,
    Json(command): Json<Command>,
) -> Answer<PageState> {
    let mut session = server.games.open(&id).await.ok_or_else(no_such_game)?;
    think(move || {
        let reply = server.controller.obey(&mut session, command);
        Ok(PageState::of(&id, &session, &server.controller, reply))
    })
    .await
}

async fn rivals(State(server): State<Arc<Server>>, Path(id): Path<String>) -> Answer<Vec<Rival>> {
    let start = Start::of(server.games.open(&id).await.ok_or_else(no_such_game)?.header());
    think(move || server.controller.rivals(&start)).await
}

async fn think<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Answer<T> {
    match tokio::task::spawn_blocking(work).await {
        Ok(result) => {
            result.map(Json).map_err(|cause| (StatusCode::BAD_REQUEST, format!("{cause:#}")))
        }
        Err(cause) => Err((StatusCode::INTERNAL_SERVER_ERROR, cause.to_string())),
    }
}

fn no_such_game() -> Failure {
    (StatusCode::NOT_FOUND, "the server no longer has this game".to_owned())
}
