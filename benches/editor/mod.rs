//! As much of an editor as it takes to time `vkprintf debug`.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::processes::Result;

pub struct Editor {
    server: Child,
    messages: BufReader<ChildStdout>,
    seq: u64,
    thread: Value,
}

impl Editor {
    /// Returns at the stop on entry.
    pub fn launch(mut vkprintf: Command, shader: &Path, flags: &str) -> Result<Self> {
        let mut server = vkprintf.arg("debug").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let messages = BufReader::new(server.stdout.take().expect("it is piped"));
        let mut editor = Self { server, messages, seq: 0, thread: Value::Null };
        editor.ask("initialize", json!({"adapterID": "vkprintf"}))?;
        let flags = Vec::from_iter(flags.split_whitespace());
        editor.ask("launch", json!({"program": shader, "args": flags, "stopOnEntry": true}))?;
        editor.go("configurationDone")?;
        Ok(editor)
    }

    fn read(&mut self) -> Result<Value> {
        let mut header = String::new();
        self.messages.read_line(&mut header)?;
        self.messages.read_line(&mut header)?;
        let mut body = vec![0; header.trim_start_matches("Content-Length:").trim().parse()?];
        self.messages.read_exact(&mut body)?;
        Ok(serde_json::from_slice(&body)?)
    }

    /// Gives the response's body.
    pub fn ask(&mut self, command: &str, arguments: Value) -> Result<Value> {
        self.seq += 1;
        let body = json!({"type": "request", "seq": self.seq, "command": command, "arguments": arguments})
            .to_string();
        let input = self.server.stdin.as_mut().expect("it is piped");
        input.write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
        loop {
            let mut message = self.read()?;
            if message["type"] == "response" {
                assert_eq!(message["success"], true, "{message}");
                return Ok(message["body"].take());
            }
        }
    }

    /// Returns at the next stop.
    pub fn go(&mut self, command: &str) -> Result<()> {
        self.ask(command, json!({"threadId": self.thread}))?;
        loop {
            let mut message = self.read()?;
            assert_ne!(message["event"], "terminated", "after `{command}`");
            if message["event"] == "stopped" {
                self.thread = message["body"]["threadId"].take();
                return Ok(());
            }
        }
    }

    /// Asks what an editor asks at each stop.
    pub fn look(&mut self) -> Result<()> {
        self.ask("threads", json!({}))?;
        let stack = self.ask("stackTrace", json!({"threadId": self.thread}))?;
        let scopes = self.ask("scopes", json!({"frameId": stack["stackFrames"][0]["id"]}))?;
        let locals = &scopes["scopes"][0]["variablesReference"];
        self.ask("variables", json!({"variablesReference": locals})).map(drop)
    }
}

impl Drop for Editor {
    /// The end of its input ends the server.
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        _ = self.server.wait();
    }
}
