//! A scripted person behind the real approver interface.

use serde_json::Value;

use crate::{Process, Session};

pub struct Approver(Process);

impl Approver {
    pub fn start(session: &Session) -> Self {
        let mut process = session.spawn(&["python3", "-c", include_str!("approver.py")]);
        process.line_with("ready");
        Self(process)
    }

    /// Waits for the next question.
    #[track_caller]
    pub fn question(&mut self) -> Value {
        serde_json::from_str(&self.0.line_with("expiresAt")).unwrap()
    }

    /// Answers the oldest waiting question with `deny`, `once`, `task` or `always`.
    pub fn answer(&mut self, answer: &str) {
        self.0.send(answer);
    }

    /// Waits until Policy withdraws a question that was not answered.
    #[track_caller]
    pub fn withdrawal(&mut self) {
        assert_eq!(self.0.line(), "withdrawn");
    }
}
