//! Runs test attacks through the real pipeline, and reports which layers stopped each.
