//! The Debug Adapter Protocol's messages, each as a header and JSON.

use std::io::{self, BufRead, Read, Write};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::cli::report::escape_controls;

const LENGTH_HEADER: &str = "content-length:";
const MOST_HEADER_BYTES: u64 = 4096;
const MOST_BODY_BYTES: u64 = 16 << 20;
/// For the response to a request whose own number cannot be read. No client gets so far.
const UNKNOWN_SEQ: u64 = i32::MAX as u64;

pub struct Request {
    pub seq: u64,
    pub command: String,
    /// The error says what is wrong with the message.
    arguments: Result<Value, String>,
}

impl Request {
    fn of(body: Result<Vec<u8>, String>) -> Self {
        let parse = |body: Vec<u8>| {
            serde_json::from_slice::<Value>(&body).map_err(|cause| format!("it is no JSON: {cause}"))
        };
        let (message, fault) =
            body.and_then(parse).map_or_else(|fault| (Value::Null, Some(fault)), |message| (message, None));
        let seq = message["seq"].as_u64().filter(|seq| (1..UNKNOWN_SEQ).contains(seq));
        let command = message["command"].as_str().filter(|_| message["type"] == "request");
        let lack = seq
            .and(command)
            .is_none()
            .then(|| "it needs the type `request`, a `seq` from 1 on and a `command`".to_owned());
        let arguments = match (fault.or(lack), &message["arguments"]) {
            (Some(fault), _) => Err(fault),
            (None, Value::Null) => Ok(json!({})),
            (None, arguments) => Ok(arguments.clone()),
        };
        Self { seq: seq.unwrap_or(UNKNOWN_SEQ), command: command.unwrap_or_default().to_owned(), arguments }
    }

    pub fn check(&self) -> Result<()> {
        self.arguments
            .as_ref()
            .map(drop)
            .map_err(|fault| anyhow::anyhow!("the message is no request: {fault}"))
    }

    pub fn arguments<T: DeserializeOwned>(&self) -> Result<T> {
        let arguments = self.arguments.as_ref().unwrap_or(&Value::Null);
        T::deserialize(arguments).with_context(|| format!("the arguments of `{}` are wrong", self.command))
    }
}

/// None at the end of the input. After a header with no length, all is passed over up to one that has it.
pub fn read(input: &mut impl BufRead) -> Option<Request> {
    let (mut length, mut has_a_header): (Option<Option<u64>>, bool) = (None, false);
    loop {
        let mut line = Vec::new();
        input.take(MOST_HEADER_BYTES).read_until(b'\n', &mut line).ok().filter(|&read| read > 0)?;
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        match line.rsplit_once(LENGTH_HEADER) {
            Some((_, number)) => length = Some(number.trim().parse().ok()),
            None if line.trim().is_empty() && has_a_header => break,
            None => {}
        }
        has_a_header |= !line.trim().is_empty();
    }
    let mut body = Vec::new();
    let read = match length.flatten() {
        None => Err("its header has no Content-Length".to_owned()),
        Some(length) if length > MOST_BODY_BYTES => {
            io::copy(&mut input.take(length), &mut io::sink()).ok()?;
            Err("it is past the limit of 16 MiB".to_owned())
        }
        Some(length) => {
            input.take(length).read_to_end(&mut body).map(|_| body).map_err(|cause| cause.to_string())
        }
    };
    Some(Request::of(read))
}

/// The editor, as the server writes to it.
pub struct Client {
    seq: u64,
    /// What it calls the first line and the first column.
    pub first_line: u32,
    pub first_column: u32,
    /// The events that wait for the response to the request at hand.
    events: Vec<Value>,
}

impl Default for Client {
    fn default() -> Self {
        Self { seq: 0, first_line: 1, first_column: 1, events: Vec::new() }
    }
}

impl Client {
    /// A client that has gone has also closed our input, which ends the server.
    fn send(&mut self, mut message: Value) {
        self.seq += 1;
        message["seq"] = self.seq.into();
        let (body, mut out) = (message.to_string(), io::stdout().lock());
        _ = write!(out, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| out.flush());
    }

    /// With no body for null. The events that have been queued follow it.
    pub fn respond(&mut self, request: &Request, result: Result<Value, String>) {
        let mut response = json!({"type": "response", "request_seq": request.seq, "command": request.command, "success": result.is_ok()});
        match result {
            Ok(Value::Null) => {}
            Ok(body) => response["body"] = body,
            Err(text) => {
                let is_of_a_start = matches!(request.command.as_str(), "launch" | "restart");
                // Braces in a format would be taken for variables.
                let error = json!({"id": 1, "format": text.replace('{', "{ "), "showUser": is_of_a_start});
                (response["message"], response["body"]) = (text.into(), json!({"error": error}));
            }
        }
        self.send(response);
        std::mem::take(&mut self.events).into_iter().for_each(|event| self.send(event));
    }

    pub fn queue(&mut self, event: &str, body: Value) {
        self.events.push(json!({"type": "event", "event": event, "body": body}));
    }

    /// A line for the console.
    pub fn tell(&mut self, category: &str, text: &str) {
        self.queue(
            "output",
            json!({"category": category, "output": escape_controls(text.trim_end()) + "\n"}),
        );
    }

    pub fn shown_line(&self, line: u32) -> u32 {
        line.saturating_sub(1 - self.first_line)
    }

    pub fn own_line(&self, shown: u32) -> u32 {
        shown.saturating_add(1 - self.first_line)
    }
}
