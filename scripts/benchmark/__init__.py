"""The part of scripts/bench that runs inside the lab."""
