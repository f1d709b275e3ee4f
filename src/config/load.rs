//! Finds the config file, parses it, and turns each fault into a message with a next step.

use std::path::{Path, PathBuf};

use super::Config;

/// As in systemd/claude-cli.conf.
const CLAUDE_HOME: &str = "/var/lib/mailmoat-claude";
const SYSTEM_FILE: &str = "/etc/mailmoat/config.toml";

/// A fault in the set-up. Commands exit with 2 for it.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ConfigError(pub String);

impl Config {
    /// Reads `explicit`, else the first default file that exists. With no file, every table is empty.
    pub fn load(explicit: Option<&Path>) -> Result<Self, ConfigError> {
        check_time_zone()?;
        let mut defaults = Self::user_file().into_iter().chain([PathBuf::from(SYSTEM_FILE)]);
        let Some(path) = explicit.map(Path::to_path_buf).or_else(|| defaults.find(|path| path.exists())) else {
            return Ok(Self::default());
        };
        let text = std::fs::read_to_string(&path).map_err(|error| {
            let next_step = match error.kind() {
                std::io::ErrorKind::InvalidData => "Save it as UTF-8.",
                std::io::ErrorKind::PermissionDenied => "Run the command as the user who owns it, or with sudo.",
                _ => "Check the path, or write a config with `mailmoat init`.",
            };
            ConfigError(format!("cannot read {}: {error}. {next_step}", path.display()))
        })?;
        Self::parse(&text, &path)
    }

    /// Parses `text` as the content of `path`, against whose folder relative paths are resolved.
    pub fn parse(text: &str, path: &Path) -> Result<Self, ConfigError> {
        let mut config: Self = toml::from_str(text).map_err(|error| explain(&error, text, path))?;
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_path_buf());
        let folder = absolute.parent().unwrap_or(Path::new("/"));
        for file in config.paths_mut() {
            *file = match (file.strip_prefix("~"), std::env::home_dir()) {
                (Ok(rest), Some(home)) => home.join(rest),
                _ => folder.join(&file),
            };
        }
        for model in config.model.iter_mut().chain(&mut config.warden) {
            model.service_home = (absolute == Path::new(SYSTEM_FILE)).then(|| CLAUDE_HOME.into());
        }
        config.path = Some(absolute);
        Ok(config)
    }

    fn paths_mut(&mut self) -> Vec<&mut PathBuf> {
        let mut paths: Vec<_> = self.state_dir.iter_mut().chain(&mut self.feed.file).collect();
        paths.extend(self.accounts.iter_mut().flat_map(|account| account.paths_mut()));
        paths.extend(self.smtp.iter_mut().flat_map(|smtp| smtp.paths_mut()));
        paths.extend(self.model.iter_mut().chain(&mut self.warden).flat_map(|model| model.paths_mut()));
        paths
    }

    /// The config file in the XDG config folder.
    pub fn user_file() -> Option<PathBuf> {
        Some(xdg_folder("XDG_CONFIG_HOME", ".config")?.join("config.toml"))
    }

    pub fn state_dir(&self) -> Result<PathBuf, ConfigError> {
        // systemd lists every state folder of the unit; the first is the private one.
        let from_systemd =
            || std::env::split_paths(&std::env::var_os("STATE_DIRECTORY")?).find(|dir| dir.is_absolute());
        self.state_dir
            .clone()
            .or_else(from_systemd)
            .or_else(|| xdg_folder("XDG_STATE_HOME", ".local/state"))
            .ok_or_else(|| {
                ConfigError("there is no home folder to keep state in. Set `state_dir` in the config.".into())
            })
    }

    /// The error for a table that a command needs and the config lacks.
    pub fn missing(&self, table: &str, hint: &str) -> ConfigError {
        ConfigError(match &self.path {
            Some(path) => format!("{} has no {table} table. {hint}", path.display()),
            None => "no config file was found. Write one with `mailmoat init`, or name one with --config.".into(),
        })
    }

    /// For a command that needs a set-up: fails if there is none of the user's own, and the service's may not be read.
    pub fn or_ask_for_sudo(self) -> Result<Self, ConfigError> {
        match (&self.path, Path::new(SYSTEM_FILE).try_exists()) {
            (None, Err(error)) => {
                Err(ConfigError(format!("cannot read {SYSTEM_FILE}: {error}. Run the command with sudo.")))
            }
            _ => Ok(self),
        }
    }
}

/// Digest times and due dates would be those of UTC, with no word of it.
fn check_time_zone() -> Result<(), ConfigError> {
    match std::env::var_os("TZ") {
        Some(name) if jiff::tz::TimeZone::try_system().is_err() => Err(ConfigError(format!(
            "TZ is {name:?}, which is no time zone here. Write it like \"Europe/Berlin\", install tzdata, or unset it."
        ))),
        _ => Ok(()),
    }
}

fn xdg_folder(variable: &str, under_home: &str) -> Option<PathBuf> {
    let named = std::env::var_os(variable).map(PathBuf::from).filter(|dir| dir.is_absolute());
    Some(named.or_else(|| Some(std::env::home_dir()?.join(under_home)))?.join("mailmoat"))
}

/// Names the line but never quotes it: a mistaken `password = "…"` must not reach a log.
fn explain(error: &toml::de::Error, text: &str, path: &Path) -> ConfigError {
    let before = error.span().and_then(|span| text.get(..span.start));
    let line = before.map(|before| format!(", line {}", before.matches('\n').count() + 1)).unwrap_or_default();
    let message = error.message().trim();
    let message = unknown_name(message).unwrap_or_else(|| match message.split_once(", expected") {
        Some((found, wanted)) if found.starts_with("invalid type") => format!("this value must be{wanted}"),
        _ => message.replace("missing field", "this table needs the key").replace('\n', "; "),
    });
    ConfigError(format!("{}{line}: {message}", path.display()))
}

/// Rewrites serde's "unknown field `x`, expected one of `a`, `b`" around the nearest valid name.
fn unknown_name(message: &str) -> Option<String> {
    let what = [("unknown field", "key"), ("unknown variant", "value")]
        .into_iter()
        .find_map(|(start, what)| message.starts_with(start).then_some(what))?;
    let mut names = message.split('`').skip(1).step_by(2);
    let typed = names.next()?;
    let lower = typed.to_lowercase();
    if ["to", "recipient", "recipients", "forward_to", "rcpt"].contains(&lower.as_str()) {
        return Some(format!(
            "unknown key `{typed}`. The recipient is compiled in: rebuild with MAILMOAT_FORWARD_TO set to change it."
        ));
    }
    let valid: Vec<&str> = names.collect();
    let likeness = |name: &str| strsim::jaro_winkler(&lower, name);
    let nearest = valid.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)))?;
    Some(format!("unknown {what} `{typed}`. Did you mean `{nearest}`? Valid here: {}.", valid.join(", ")))
}
