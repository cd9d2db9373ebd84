//! The segments that open and close interchanges, groups and messages, and the order that they must have.

use crate::error::text::quoted;
use crate::error::{ErrorCode, Fault};
use crate::format::Format;
use crate::format::rows::Standing;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Standard {
    X12,
    Edifact,
}

const INTERCHANGE: usize = 0;
const GROUP: usize = 1;
const MESSAGE: usize = 2;
const LEVELS: [&str; 3] = ["interchange", "group", "message"];

/// What a tag means to the standard.
#[derive(Clone, Copy)]
enum Service {
    Opens(usize),
    Closes(usize),
    /// `UNA`, which comes before an interchange.
    Advice,
    Summary,
    None,
}

impl Standard {
    pub fn of(format: Format) -> Option<Self> {
        match format {
            Format::X12 => Some(Self::X12),
            Format::Edifact => Some(Self::Edifact),
            Format::Xml | Format::Json | Format::Jsonl | Format::Csv | Format::Fixed => None,
        }
    }

    /// The tags that open and close each level.
    fn tags(self) -> [[&'static str; 2]; 3] {
        match self {
            Self::X12 => [["ISA", "IEA"], ["GS", "GE"], ["ST", "SE"]],
            Self::Edifact => [["UNB", "UNZ"], ["UNG", "UNE"], ["UNH", "UNT"]],
        }
    }

    /// The tags that begin and end a message.
    pub fn message_tags(self) -> [&'static str; 2] {
        self.tags()[MESSAGE]
    }

    /// Whether a segment with this tag opens or closes an interchange, a group or a message.
    pub fn is_envelope(self, tag: &[u8]) -> bool {
        !matches!(self.service(tag), Service::Summary | Service::None)
    }

    #[inline(always)]
    fn service(self, tag: &[u8]) -> Service {
        match (self, tag) {
            (Self::X12, b"ST") | (Self::Edifact, b"UNH") => Service::Opens(MESSAGE),
            (Self::X12, b"SE") | (Self::Edifact, b"UNT") => Service::Closes(MESSAGE),
            (Self::X12, b"GS") | (Self::Edifact, b"UNG") => Service::Opens(GROUP),
            (Self::X12, b"GE") | (Self::Edifact, b"UNE") => Service::Closes(GROUP),
            (Self::X12, b"ISA") | (Self::Edifact, b"UNB") => Service::Opens(INTERCHANGE),
            (Self::X12, b"IEA") | (Self::Edifact, b"UNZ") => Service::Closes(INTERCHANGE),
            (Self::X12, b"CTT") | (Self::Edifact, b"UNS") => Service::Summary,
            (Self::Edifact, b"UNA") => Service::Advice,
            _ => Service::None,
        }
    }

    /// Whether a segment may stand between messages: an acknowledgment, or a security header or trailer.
    fn may_stand_outside(self, tag: &[u8]) -> bool {
        match self {
            Self::X12 => matches!(tag, b"TA1" | b"TA3" | b"ISB" | b"ISE" | b"ISX" | b"SVA" | [b'S', b'1' | b'3', _]),
            Self::Edifact => matches!(tag, [b'U', b'S', _]),
        }
    }
}

/// Which envelopes are open. A file may begin at any level, as extracts do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Envelopes {
    is_open: [bool; 3],
    /// The last segment was `UNA`.
    pub is_advised: bool,
    has_begun: bool,
}

impl Envelopes {
    /// Whether the next segment begins afresh, with separators of its own.
    #[inline(always)]
    pub fn are_closed(self) -> bool {
        self.is_open == [false; 3] && !self.is_advised
    }

    /// Takes the segment at `at`, and says where it stands.
    #[inline(always)]
    pub fn enter(&mut self, standard: Standard, tag: &[u8], at: usize) -> Result<Standing, Fault> {
        match standard.service(tag) {
            Service::None if self.is_open[MESSAGE] => Ok(Standing::Free),
            Service::Summary if self.is_open[MESSAGE] => Ok(Standing::Summary),
            service => self.enter_service(standard, service, tag, at),
        }
    }

    fn enter_service(
        &mut self,
        standard: Standard,
        service: Service,
        tag: &[u8],
        at: usize,
    ) -> Result<Standing, Fault> {
        let must_be_closed = match service {
            Service::Opens(level) => level,
            Service::Closes(level) => level + 1,
            Service::Advice => INTERCHANGE,
            Service::Summary | Service::None => MESSAGE,
        };
        if let Some(level) = (must_be_closed..=MESSAGE).rfind(|&level| self.is_open[level]) {
            let (name, end) = (LEVELS[level], standard.tags()[level][1]);
            return Err(Fault::malformed(at, format!("the {name} before this {} lacks its {end}", quoted(tag))));
        }
        (self.has_begun, self.is_advised) = (true, matches!(service, Service::Advice));
        match service {
            Service::Opens(level) => self.is_open[level] = true,
            Service::Closes(level) if !std::mem::take(&mut self.is_open[level]) => {
                let start = standard.tags()[level][0];
                return Err(Fault::malformed(at, format!("this {} has no {start} before it", quoted(tag))));
            }
            Service::None if tag == b"UNO" => {
                return Err(Fault::new(ErrorCode::UnsupportedFormat, at, "packages (UNO) are not read, only messages"));
            }
            Service::Summary | Service::None if !standard.may_stand_outside(tag) => {
                let [start, end] = standard.message_tags();
                let problem = format!("this {} is in no message, which runs from {start} to {end}", quoted(tag));
                return Err(Fault::malformed(at, problem));
            }
            _ => {}
        }
        Ok(match service {
            Service::Opens(MESSAGE) => Standing::MessageStart,
            Service::Closes(MESSAGE) => Standing::MessageEnd,
            _ => Standing::Envelope,
        })
    }

    /// What is missing if the input ends here.
    pub fn lack(self, standard: Standard) -> Option<String> {
        let open = (0..=MESSAGE).rfind(|&level| self.is_open[level]);
        open.map(|level| format!("the {} of its last {}", standard.tags()[level][1], LEVELS[level]))
            .or_else(|| (self.is_advised || !self.has_begun).then(|| "any interchange or message".to_owned()))
    }
}
