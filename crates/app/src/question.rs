//! Each of the protocol's questions as a type that knows the type of its answer, so that only this file matches on
//! [`Answer`].

use profscope_protocol::link::Wording;
use profscope_protocol::{
    Answer, BarsQuery, BoxQuery, Chart, ChartQuery, Details, Findings, Key, Lanes, LanesQuery,
    Overview, Picture, PictureQuery, ProfileInfo, Question, RunBars, Selected, SourceFile,
    SourceLine, Table, TableQuery,
};

pub trait TypedQuestion: Clone + PartialEq + 'static {
    type Answer;

    fn untyped(&self) -> Question;

    /// `None` if it answers another kind of question.
    fn typed(answer: Answer) -> Option<Self::Answer>;
}

/// Ties a question's type to the variant of [`Answer`] that it gets, and to what that variant holds.
macro_rules! typed_question {
    ($question:ty => $variant:ident($answer:ty), $untyped:expr) => {
        impl TypedQuestion for $question {
            type Answer = $answer;

            fn untyped(&self) -> Question {
                let untyped: fn(&Self) -> Question = $untyped;
                untyped(self)
            }

            fn typed(answer: Answer) -> Option<$answer> {
                match answer {
                    Answer::$variant(answer) => Some(answer),
                    _ => None,
                }
            }
        }
    };
}

#[derive(Clone, PartialEq)]
pub struct GetProfileInfo;
typed_question!(GetProfileInfo => ProfileInfo(ProfileInfo), |_| Question::ProfileInfo);

#[derive(Clone, PartialEq)]
pub struct GetOverview;
typed_question!(GetOverview => Overview(Overview), |_| Question::Overview);

#[derive(Clone, PartialEq)]
pub struct GetFindings;
typed_question!(GetFindings => Findings(Findings), |_| Question::Findings);

#[derive(Clone, PartialEq)]
pub struct GetFilterError;
typed_question!(GetFilterError => FilterError(Option<String>), |_| Question::FilterError);

#[derive(Clone, PartialEq)]
pub struct GetCostliestFiles;
typed_question!(GetCostliestFiles => Files(Vec<SourceFile>), |_| Question::CostliestFiles);

#[derive(Clone, PartialEq)]
pub struct GetSourceFiles;
typed_question!(GetSourceFiles => Files(Vec<SourceFile>), |_| Question::SourceFiles);

#[derive(Clone, PartialEq)]
pub struct GetDetails {
    pub function: Key,
}
typed_question!(GetDetails => Details(Details), |question| Question::Details(question.function));

#[derive(Debug, Clone, PartialEq)]
pub struct GetSelected {
    pub function: Key,
    pub line: Option<SourceLine>,
}
typed_question!(GetSelected => Selected(Option<Selected>), |question| Question::Selected(question.function, question.line));

#[derive(Clone, PartialEq)]
pub struct GetHottestPath {
    pub bottom_up: bool,
}
typed_question!(GetHottestPath => Path(Vec<Key>), |question| Question::HottestPath {
    bottom_up: question.bottom_up,
    from: Vec::new(),
});

/// Holds the parameters of a link.
#[derive(Clone, PartialEq)]
pub struct ReadLink(pub String);
typed_question!(ReadLink => Link(String), |question| Question::ReadLink(question.0.clone()));

/// Holds the parameters of a view.
#[derive(Clone, PartialEq)]
pub struct WriteLink(pub String, pub Wording);
typed_question!(WriteLink => Link(String), |question| Question::WriteLink(question.0.clone(), question.1));

typed_question!(TableQuery => Table(Table), |query| Question::Table(query.clone()));

typed_question!(PictureQuery => Picture(Picture), |query| Question::Picture(query.clone()));

typed_question!(ChartQuery => Chart(Chart), |query| Question::Chart(query.clone()));

typed_question!(BoxQuery => Tooltip(String), |query| Question::Tooltip(query.clone()));

typed_question!(BarsQuery => RunBars(RunBars), |query| Question::RunBars(query.clone()));
typed_question!(LanesQuery => Lanes(Lanes), |query| Question::Lanes(query.clone()));
