//! `vkprintf debug`: a Debug Adapter Protocol server over a recording.
//!
//! A [worker] makes the run and records it. All else happens on the recording, so a step back costs no more than a
//! step on.

mod breakpoints;
mod exchange;
mod halts;
mod inspect;
mod launch;
mod motion;
mod requests;
mod session;
mod sources;
mod timeline;
mod variables;
mod wire;
pub mod worker;

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, Sender};

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::flag_names;
use breakpoints::Breakpoints;
use launch::{LaunchArguments, Link, Replies, Run, Worker};
use session::Session;
use timeline::Timeline;
use wire::{Client, Request};

/// What the server waits for.
enum Input {
    Request(Request),
    Recorded(Box<(Result<Run>, Replies)>),
    Closed,
}

/// A run that has been recorded, with the request that waits for it.
struct Started {
    request: Request,
    run: Run,
    link: Link,
}

struct Server {
    client: Client,
    breakpoints: Breakpoints,
    /// Those of the latest launch that worked.
    arguments: Option<LaunchArguments>,
    is_configured: bool,
    inputs: (Sender<Input>, Receiver<Input>),
    /// What has come while a run was being recorded.
    waiting: VecDeque<Input>,
}

/// Serves until the editor disconnects, or closes standard input.
pub fn serve() {
    let (client, breakpoints, arguments, is_configured, waiting) = Default::default();
    let mut server =
        Server { client, breakpoints, arguments, is_configured, inputs: mpsc::channel(), waiting };
    let sender = server.inputs.0.clone();
    std::thread::spawn(move || {
        let mut input = std::io::stdin().lock();
        std::iter::from_fn(|| wire::read(&mut input))
            .for_each(|request| _ = sender.send(Input::Request(request)));
        _ = sender.send(Input::Closed);
    });

    let (mut next, mut number) = (server.serve_until_a_launch(None), 0);
    while let Some(Started { request, run, link }) = next {
        number += 1;
        let mut session = Session::new(Timeline::new(&run, &link), number);
        server.answer(&request, |server| Ok(server.greet(&mut session)));
        next = server.serve_until_a_launch(Some(&mut session));
    }
}

/// An error as the editor shows it.
fn spell(error: &anyhow::Error) -> String {
    match error.downcast_ref::<crate::Error>().filter(|_| error.chain().count() == 1) {
        Some(error) => flag_names::reword(error.diagnostic()).to_string(),
        None => format!("{error:#}"),
    }
}

impl Server {
    /// None when the server is to end. A restart that fails leaves the session as it was.
    fn serve_until_a_launch(&mut self, mut session: Option<&mut Session>) -> Option<Started> {
        loop {
            let Input::Request(request) = self.waiting.pop_front().or_else(|| self.inputs.1.recv().ok())?
            else {
                return None;
            };
            match request.check().map(|()| request.command.as_str()) {
                Err(error) => self.client.respond(&request, Err(spell(&error))),
                Ok("disconnect") => {
                    self.client.respond(&request, Ok(Value::Null));
                    return None;
                }
                Ok("launch" | "restart") => match self.launch(&request) {
                    Ok((run, link)) => return Some(Started { request, run, link }),
                    Err(error) => {
                        self.client.tell("stderr", &spell(&error));
                        self.client.respond(&request, Err(spell(&error)));
                    }
                },
                Ok(_) => self.answer(&request, |server| server.handle(&request, session.as_deref_mut())),
            }
        }
    }

    fn answer(&mut self, request: &Request, work: impl FnOnce(&mut Self) -> Result<Value>) {
        let result = catch_unwind(AssertUnwindSafe(|| work(self)));
        let result = result.map_or_else(
            |_| Err("vkprintf has failed at this request; please report it".to_owned()),
            |result| result.map_err(|error| spell(&error)),
        );
        self.client.respond(request, result);
    }

    /// Other requests wait meanwhile, but one that ends the session ends the run at once.
    fn launch(&mut self, request: &Request) -> Result<(Run, Link)> {
        #[derive(Deserialize)]
        struct RestartArguments {
            arguments: Option<LaunchArguments>,
        }
        let arguments = match request.command.as_str() {
            "launch" => request.arguments()?,
            _ => request
                .arguments::<RestartArguments>()?
                .arguments
                .or(self.arguments.clone())
                .ok_or_else(requests::not_launched)?,
        };
        let ((mut worker, mut replies), sender) = (Worker::start(&arguments)?, self.inputs.0.clone());
        std::thread::spawn(move || _ = sender.send(Input::Recorded((replies.run(), replies).into())));
        loop {
            match self.inputs.1.recv()? {
                Input::Recorded(recorded) => {
                    let (run, replies) = (recorded.0?, recorded.1);
                    self.arguments = Some(arguments);
                    return Ok((run, Link::new(worker, replies)));
                }
                other => {
                    if !matches!(&other, Input::Request(own) if !matches!(own.command.as_str(), "disconnect" | "terminate" | "restart"))
                    {
                        worker.interrupt();
                    }
                    self.waiting.push_back(other);
                }
            }
        }
    }
}
