//! The page of the triage and of `check`, for one stack or an estate.

use std::slice;

use rustc_hash::FxHashMap;

use super::data::{
    self, Card, FilterSchema, Notice, PageData, SectionData, Shell, StepData, Tag, Tone, TopicData,
};
use super::{listings, rows};
use crate::filter::Field;
use crate::gate::Exit;
use crate::parallel;
use crate::render::Style;
use crate::report::elsewhere::Checkout;
use crate::report::estate::EstateView;
use crate::report::stack::StackView;
use crate::report::{FailedStack, Question, Report, RowView, Section, StepKind, sentences};
use crate::stack::Commands;
use crate::triage::{Impact, Row};

const FACETS: [Field; 6] = [
    Field::Impact,
    Field::Class,
    Field::Diagnosis,
    Field::Decision,
    Field::Type,
    Field::Module,
];

/// The rows that other formats only count. They are listed here, so that the filter finds them.
const MINOR_ROWS: SectionData = SectionData {
    rank: 100,
    title: "Noise, and values that only follow from other rows",
    tone: Tone::Plain,
    folded: true,
    aside: false,
};

/// A stack's piece of the page, and its view for the [`closing`].
pub fn stack(mut report: Report) -> (String, StackView) {
    let (commands, top) = report.stack.commands.for_any_folder();
    let shell = shell(&report, &commands, top.is_some());
    Checkout::here().leave_out_of(&mut report);
    report.stack.commands = commands;

    let audit = report.audit.clone();
    let view = StackView::of(report);

    let mut topics = topics(&view);
    topics.extend(audit.iter().flat_map(listings::ignores_aside));

    let summary = &view.summary;
    let warning_tone = match view.exit {
        Exit::Failed => Tone::Danger,
        _ => Tone::Warning,
    };
    let notices = Notice::each(Tone::Danger, &summary.failures)
        .chain(Notice::each(warning_tone, &view.warnings))
        .chain(Notice::each(Tone::Plain, &summary.remarks));

    let data = data::embedded(&data::StackData {
        name: &view.name,
        tone: tone(&view),
        owner: view.owner.as_deref(),
        notices: notices.collect(),
        steps: steps(&view),
        shell: Some(shell),
        topics,
    });
    (data, view)
}

pub fn failure(failure: &FailedStack) -> String {
    data::embedded(&data::StackData {
        name: &failure.stack,
        tone: Tone::Danger,
        notices: Notice::each(Tone::Danger, slice::from_ref(&failure.message)).collect(),
        ..data::StackData::default()
    })
}

pub fn closing(estate: &EstateView, style: Style, exit: Exit) -> String {
    let mut cards = Vec::new();
    let headline = match &estate.stacks[..] {
        [only] if !style.several_stacks => only.summary.headline.clone(),
        _ => {
            cards = cards_of(estate);
            estate.headline_with_why()
        }
    };

    // Nothing in a pull request is called a mistake, as one of the classes would have it.
    let mut facets = FACETS.to_vec();
    let mut questions = estate
        .stacks
        .iter()
        .map(|view| view.judged.context.question);
    if questions.any(|question| question == Question::PullRequest) {
        facets.retain(|field| *field != Field::Class);
    }

    let worst = estate.stacks.iter().map(tone).min().unwrap_or_default();
    super::closing(&PageData {
        command: if style.is_check {
            "tftriage check"
        } else {
            "tftriage"
        },
        headline: &headline,
        tone: if exit == Exit::Done {
            worst
        } else {
            Tone::Danger
        },
        noun: "row",
        nouns: "rows",
        schema: FilterSchema::of::<Row>(),
        facets: data::names(&facets),
        cards,
    })
}

fn cards_of(estate: &EstateView) -> Vec<Card<'_>> {
    let lines = estate.lines().into_iter().map(|line| Card {
        name: line.name,
        brief: line.result,
    });
    let quiet = estate.stacks.iter().filter(|view| view.is_quiet());
    let quiet = quiet.map(|view| Card {
        name: &view.name,
        brief: "nothing to report".to_owned(),
    });
    lines.chain(quiet).collect()
}

fn tone(view: &StackView) -> Tone {
    let destroys = view
        .summary
        .resources
        .keys()
        .any(|impact| impact.destroys());

    if view.exit != Exit::Done {
        Tone::Danger
    } else if view.summary.is_calm {
        Tone::Good
    } else if destroys {
        Tone::Danger
    } else {
        Tone::Warning
    }
}

/// The commands that the forms build on.
fn shell(report: &Report, commands: &Commands, in_repository: bool) -> Shell {
    let verdict = report.verdict.as_ref();
    let record = verdict.map_or("record".to_owned(), |verdict| {
        verdict.with_its_base("record")
    });

    Shell {
        in_repository,
        decide: commands.without_plan("decide"),
        record: commands.on_plan(&record),
        plan_and_record: commands.planning_again().on_plan(&record),
    }
}

/// The steps that can be pasted as they are. A row's own form takes the place of a sample decision.
fn steps(view: &StackView) -> Vec<StepData<'_>> {
    let mut steps = Vec::new();

    for step in &view.summary.steps {
        let purpose = match step.kind {
            StepKind::Sample | StepKind::OtherProgram => continue,
            // Its own purpose may lean on the samples that were left out.
            StepKind::Review => "decide on the rows one by one, in a terminal",
            StepKind::Ready => step.purpose,
        };
        let command = &step.commands[0];
        steps.push(StepData { purpose, command });
    }
    steps
}

/// The view's topics, and then the rows that it left out.
fn topics(view: &StackView) -> Vec<TopicData<'_>> {
    let judged = &view.judged;

    let mut consequences = FxHashMap::default();
    for group in view.topics.iter().flat_map(|topic| &topic.groups) {
        if let (Some(last), Some(text)) = (group.rows.last(), group.consequences(&judged.rows)) {
            consequences.insert(*last, text);
        }
    }

    let positions = Vec::from_iter(0..judged.rows.len());
    let mut items = parallel::map_all(&positions, |position| {
        let consequences = consequences.get(position).map(String::as_str);
        let row = rows::row(&judged.view(*position), view, consequences);
        Some(data::item(&row))
    });

    let mut topics = Vec::new();
    for topic in &view.topics {
        let positions = topic.groups.iter().flat_map(|group| &group.rows);
        topics.push(TopicData {
            items: positions.filter_map(|&at| items[at].take()).collect(),
            ..heading(judged.view(topic.first_row()), section_of(topic.section))
        });
    }

    let mut minor_topics = FxHashMap::default();
    for (position, item) in items.into_iter().enumerate() {
        let Some(item) = item else { continue };
        let row = judged.view(position);

        let cause = (row.row.reason, row.sentence.clone(), row.fails);
        let index = *minor_topics.entry(cause).or_insert(topics.len());
        if index == topics.len() {
            topics.push(heading(row, MINOR_ROWS));
        }
        topics[index].items.push(item);
    }
    topics
}

/// A topic with all that its rows have in common, and no rows yet.
fn heading(view: RowView<'_>, section: SectionData) -> TopicData<'_> {
    let impact = view.row.impact;
    let impact_tone = match impact {
        Impact::Replace | Impact::Destroy => Some(Tone::Danger),
        Impact::Update => Some(Tone::Warning),
        Impact::Create => Some(Tone::Good),
        _ => None,
    };

    let tags = [
        impact_tone.map(|tone| (tone, impact.to_string())),
        view.tag().map(|tag| (Tone::Plain, tag)),
        view.failure().map(|failure| (Tone::Danger, failure)),
    ];
    let tags = tags.into_iter().flatten();

    TopicData {
        // What fails a check is never behind a click, unless it only follows from another row.
        section: SectionData {
            folded: section.folded && (view.fails.is_empty() || view.row.is_mere_effect()),
            ..section
        },
        alarm: view.alarm(),
        next: view.next_move.map(sentences::from_phrase),
        tags: tags.map(|(tone, text)| Tag { tone, text }).collect(),
        sentence: view.sentence,
        items: Vec::new(),
    }
}

fn section_of(section: Section) -> SectionData {
    use Section::*;

    SectionData {
        rank: section as usize,
        title: section.title(),
        tone: match section {
            Danger | AlsoUndone => Tone::Danger,
            New | Changed | Expiring | Reset | AcceptedButUndone => Tone::Warning,
            _ => Tone::Plain,
        },
        folded: section.may_be_folded(),
        aside: false,
    }
}
