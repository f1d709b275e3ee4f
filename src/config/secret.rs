//! Where a password or key comes from. It is read on each use, so a changed file needs no restart.

use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};

const COMMAND_DEADLINE: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum SecretSource {
    File(PathBuf),
    /// A program and its arguments, run with no shell.
    Command(Vec<String>),
}

#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct SecretError(String);

impl SecretSource {
    /// The first line, without the blanks that copying leaves around it.
    pub async fn read(&self) -> Result<SecretString, SecretError> {
        Ok(self.read_verbatim().await?.expose_secret().trim().into())
    }

    /// The first line, without its line end.
    pub async fn read_verbatim(&self) -> Result<SecretString, SecretError> {
        let (whole, origin) = match self {
            Self::File(path) => (read_file(path)?, path.display().to_string()),
            Self::Command(words) => (run(words).await?, "the output of password_command".into()),
        };
        match whole.expose_secret().trim_start_matches('\u{feff}').lines().next() {
            Some(line) if !line.trim().is_empty() => Ok(line.into()),
            _ => Err(SecretError(format!("{origin} is empty. Put the secret on its first line."))),
        }
    }
}

fn read_file(path: &Path) -> Result<SecretString, SecretError> {
    let readable = credential_for(path).unwrap_or_else(|| path.to_path_buf());
    std::fs::read_to_string(readable).map(Into::into).map_err(|error| {
        SecretError(format!(
            "cannot read {}: {error}. Put the secret in that file as UTF-8, with mode 0600, for the user who runs mailmoat.",
            path.display()
        ))
    })
}

/// systemd's copy of `path`. `LoadCredential=secrets:/etc/mailmoat/secrets` names it `secrets_FILE`,
/// so one config serves both the service and an operator.
fn credential_for(path: &Path) -> Option<PathBuf> {
    let credentials = PathBuf::from(std::env::var_os("CREDENTIALS_DIRECTORY")?);
    let (folder, file) = (path.parent()?.file_name()?, path.file_name()?);
    let of_folder = credentials.join(format!("{}_{}", folder.display(), file.display()));
    // A credential with the bare name stands in only for a file that we cannot open ourselves.
    let bare = std::fs::File::open(path).is_err().then(|| credentials.join(file));
    std::iter::once(of_folder).chain(bare).find(|candidate| candidate.exists())
}

async fn run(words: &[String]) -> Result<SecretString, SecretError> {
    let fault = |what: String| SecretError(format!("password_command {what}. Run it by hand as this user to see why."));
    let (program, arguments) = words.split_first().ok_or_else(|| fault("is an empty list".into()))?;
    let mut command = tokio::process::Command::new(program);
    command.args(arguments).stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(COMMAND_DEADLINE, command.output())
        .await
        .map_err(|_| fault("did not finish within a minute".into()))?
        .map_err(|error| fault(format!("could not start `{program}`: {error}")))?;
    if !output.status.success() {
        return Err(fault(format!("failed ({})", output.status)));
    }
    String::from_utf8(output.stdout).map(Into::into).map_err(|_| fault("printed something that is not UTF-8".into()))
}
