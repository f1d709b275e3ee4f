//! Lets a language model read a stranger's mail without giving the stranger anything to work with.
//!
//! Data flows one way, and [`pipeline`] shows how the stages join:
//!
//! ```text
//!                  ┌► sender  ─┐
//! mailbox ─► store ┤           ├► screen ─► model ─► gate ─► route ─► store ─► notice ─► outbox
//!                  └► content ─┘
//! ```

pub mod cli;
pub mod command;
pub mod config;
pub mod content;
pub mod daemon;
pub mod entry;
pub mod facts;
pub mod feed;
pub mod gate;
pub mod gist;
pub mod history;
pub mod items;
pub mod loops;
pub mod mail;
pub mod mailbox;
pub mod model;
pub mod net;
pub mod notice;
pub mod outbox;
pub mod pipeline;
pub mod profile;
pub mod quote;
pub mod reader;
pub mod replay;
pub mod route;
pub mod safe_text;
pub mod screen;
pub mod sender;
pub mod state_dir;
pub mod store;
pub mod terms;
