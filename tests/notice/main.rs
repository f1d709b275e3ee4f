//! Digests and alerts, read back as a mail client would read them.

#[path = "../support/mod.rs"]
mod support;

mod alerts;
mod digests;
mod gallery;
mod inert;
mod items;
mod mime;
mod sample;
