//! The command line. Python's `hemilux` command is this one too.

mod flags;
mod parsers;
mod text;

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use clap::{CommandFactory, Parser};
use indicatif::{ProgressBar, ProgressStyle};

use crate::batch::{Batch, BatchSpec};
use crate::building::Building;
use crate::error::{Error, Result};
use crate::neighbours::Neighbours;
use crate::output::{Files, Outputs, Written, slug};
use crate::progress::Progress;
use crate::study::{Edit, Study};
use flags::{BatchFlags, Cli, Command, Common};

/// Runs a command line, whose first word is the program's name, and returns the exit code.
pub fn main(words: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(words) {
        Ok(cli) => cli,
        Err(error) => return error.print().map_or(2, |()| error.exit_code() as u8),
    };
    // Idle threads search each other for work, at a cost that grows with their square.
    let most_threads = 8 * std::thread::available_parallelism().map_or(1, usize::from);
    let threads = cli.threads.map_or(0, usize::from).min(most_threads);
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    match pool
        .map_err(|error| Error::study(error.to_string(), "lower --threads"))
        .and_then(|pool| pool.install(|| run(&cli)))
    {
        Ok((output, code)) => {
            // A reader that has gone away, such as `head`, is no failure of the run.
            std::io::stdout().write_all(output.as_bytes()).ok();
            code
        }
        Err(error) => {
            eprintln!("error: {error}");
            if cli.json {
                println!("{}", serde_json::json!({ "error": error.to_string() }));
            }
            1
        }
    }
}

/// What the words after `hemilux batch` ask for.
pub fn parse_batch(words: impl IntoIterator<Item = OsString>) -> Result<BatchSpec> {
    match Cli::try_parse_from(["hemilux".into(), "batch".into()].into_iter().chain(words)).map(|cli| cli.command) {
        Ok(Command::Batch(flags)) => flags.spec(),
        other => Err(Error::Job(
            other.err().map_or(String::new(), |error| error.to_string().trim_start_matches("error: ").to_owned()),
        )),
    }
}

fn json(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).unwrap_or_default() + "\n"
}

/// What to print, and the exit code.
fn run(cli: &Cli) -> Result<(String, u8)> {
    // With --json, what is printed is only JSON, so notes go the way of errors.
    let footer = |run: &Run| {
        if cli.json {
            eprint!("{}", text::notes(&run.written.notes()));
            return String::new();
        }
        format!(
            "wrote {} to {}\n{}",
            run.files.names().join(", "),
            run.folder.display(),
            text::notes(&run.written.notes())
        )
    };
    let results = |run: Run| {
        let shown = match &run.files.summary {
            Some(summary) if cli.json => json(summary),
            None if cli.json => json(&serde_json::json!({ "files": run.files.names() })),
            summary => summary.iter().map(text::summary).collect(),
        };
        shown + &footer(&run)
    };
    let output = match &cli.command {
        Command::Solve { common, sky, only } => results(one(
            common,
            |edit, _| sky.add_to(edit),
            |building| building.solve_to_files(Outputs::named(&only.only)?),
        )?),
        Command::Annual { common, weather, annual, only } => {
            let more = |edit: &mut Edit, _: &Study| weather.add_year_to(edit).and_then(|()| annual.add_to(edit));
            results(one(common, more, |building| building.annual()?.files(Outputs::named(&only.only)?))?)
        }
        Command::Neighbours { common, neighbours, only } => {
            let (existing, proposed) = match &common.inputs[..] {
                [_, _] if neighbours.proposed.is_empty() => common.inputs.split_at(1),
                all => (all, &neighbours.proposed[..]),
            };
            let work = |study: &Study, progress| {
                Neighbours::assess_watched(study, progress)?.files(Outputs::named(&only.only)?)
            };
            results(watched(common, existing, |edit, _| neighbours.add_to(edit, proposed), work)?)
        }
        Command::Render { common, sky, view } => {
            let more = |edit: &mut Edit, study: &Study| sky.add_to(edit).and_then(|()| view.add_to(edit, &study.views));
            results(one(common, more, Building::render)?)
        }
        Command::Check { common, write_rooms } => {
            let mut report = String::new();
            let work = |building: &Building| {
                report = if cli.json { json(&building.check()) } else { text::check(&building.check()) };
                let mut files = building.check_files()?;
                if *write_rooms {
                    files.add_study("rooms.json", &building.study_with_rooms());
                }
                Ok(files)
            };
            let run = one(common, |_, _| Ok(()), work)?;
            report + &footer(&run)
        }
        Command::Batch(flags) => return batch(flags, cli.json),
        Command::Schema { markdown } => {
            if *markdown {
                Study::reference()
            } else {
                Study::json_schema()
            }
        }
        Command::Completions { shell } => {
            captured(|text| clap_complete::generate(*shell, &mut Cli::command(), "hemilux", text))
        }
        Command::Man => captured(|text| {
            let commands = Cli::command().get_subcommands().cloned().collect::<Vec<_>>();
            clap_mangen::Man::new(Cli::command()).render(text).ok();
            for command in commands.into_iter().filter(|command| command.get_arguments().count() > 2) {
                let mut options = Vec::new();
                clap_mangen::Man::new(command.clone()).render_options_section(&mut options).ok();
                let heading = format!(".SH \"HEMILUX {}\"\n", command.get_name().to_uppercase());
                text.extend(heading.bytes().chain(String::from_utf8_lossy(&options).replace(".SH ", ".SS ").bytes()));
            }
        }),
    };
    Ok((output, 0))
}

fn captured(write: impl FnOnce(&mut Vec<u8>)) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes);
    String::from_utf8_lossy(&bytes).into_owned()
}

struct Run {
    files: Files,
    folder: PathBuf,
    written: Written,
}

/// Loads one study with the common flags and `more`, does some work on it, and writes the files that come of that.
fn one(
    common: &Common,
    more: impl FnOnce(&mut Edit, &Study) -> Result<()>,
    work: impl FnOnce(&Building) -> Result<Files>,
) -> Result<Run> {
    watched(common, &common.inputs, more, |study, progress| {
        let building = Building::load_watched(study, progress)?;
        let files = work(&building);
        // Freeing a large model takes a while, and nobody need wait for it.
        std::thread::spawn(|| drop(building));
        files
    })
}

/// The same for work that loads the study of some inputs itself.
fn watched(
    common: &Common,
    inputs: &[PathBuf],
    more: impl FnOnce(&mut Edit, &Study) -> Result<()>,
    work: impl FnOnce(&Study, Arc<Progress>) -> Result<Files>,
) -> Result<Run> {
    let study = Study::of_inputs(inputs)?;
    let mut edit = common.edit()?;
    more(&mut edit, &study)?;
    let study = study.edited(&edit)?;
    let folder = common.out.clone().unwrap_or_else(|| {
        Path::new("hemilux-out").join(slug(&common.inputs[0].file_stem().unwrap_or_default().to_string_lossy()))
    });
    Files::check_writable(&folder)?;

    let progress = Arc::new(Progress::default());
    let (running, ended) = channel::<()>();
    let files = std::thread::scope(|scope| {
        if std::io::stderr().is_terminal() {
            let progress = &progress;
            let bar = bar(1000, "{msg:16} {wide_bar} {elapsed}");
            scope.spawn(move || {
                while ended.recv_timeout(Duration::from_millis(100)) == Err(RecvTimeoutError::Timeout) {
                    let (stage, share) = progress.now();
                    bar.set_message(stage);
                    bar.set_position((1000.0 * share) as u64);
                }
                bar.finish_and_clear();
            });
        }
        let _running = running;
        work(&study, progress.clone())
    })?;
    let files = files.with_input(&common.inputs[0]);
    Ok(Run { written: files.write_noting(&folder)?, files, folder })
}

fn bar(steps: usize, template: &str) -> ProgressBar {
    ProgressBar::new(steps as u64)
        .with_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()))
}

fn batch(flags: &BatchFlags, as_json: bool) -> Result<(String, u8)> {
    let batch = Batch::plan(&flags.spec()?)?;
    let jobs = batch.pending.iter().map(|&task| batch.tasks[task].jobs.len()).sum();
    let bar = bar(jobs, "{pos} of {len} jobs {wide_bar} {eta} left");
    bar.tick();
    batch.run(&Progress::default(), |task| bar.inc(task.jobs.len() as u64))?;
    bar.finish_and_clear();
    let tally = batch.write_tables()?;
    tally.failed.iter().for_each(|(job, error)| eprintln!("error in {job}: {error}"));
    eprint!("{}", text::notes(&tally.notes));
    let ranking = text::ranking(&tally.ranking);
    let finished = tally.finished;
    let failed = tally.failed.len();
    let waiting = tally.waiting;
    let table = batch.folder.join("summary.csv");
    let words = format!(
        "Ran {jobs} jobs: {finished} are finished, {failed} failed, {waiting} wait for other shards.\nWrote {}, options.csv and index.html\n{ranking}",
        table.display()
    );
    Ok((if as_json { json(&tally) } else { words }, u8::from(failed > 0)))
}
