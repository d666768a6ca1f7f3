//! Words for the damage that was found.

use super::diagnose::{Cause, Damage};
use super::lookahead::Lookahead;
use super::resume::Resume;
use crate::codec::dialect::VARIABLE;
use crate::codec::event::{Kind, Wire};
use crate::codec::frame::{END, Frame, HEAD, MAGIC, Marker};
use crate::io::words::{counted, grouped};
use crate::report::{Code, Finding};

const TAG: std::ops::Range<usize> = 0..2;
const LENGTH: std::ops::Range<usize> = HEAD..HEAD + 2;
/// How much of what follows a log is looked at, to say what it is.
const SAMPLE: usize = 1 << 17;

impl Lookahead<'_> {
    pub(crate) fn describe(&self, Damage { cause, resume }: &Damage) -> Finding {
        let skipped = resume.skipped();
        let slot = self.framing.slot_at(self.bytes);
        let name = slot.map_or("an event", |slot| slot.layout.kind.name());
        let has_length = slot.is_some_and(|slot| slot.size == VARIABLE);
        // What gives the event its extent.
        let extent = if has_length { LENGTH } else { TAG };
        let new = |code, message: String| Finding::new(code, self.offset, message);

        let finding = match cause {
            Cause::Zeros => {
                let start = self
                    .bytes
                    .iter()
                    .take(skipped)
                    .position(|&byte| byte == 0)
                    .unwrap_or(0);
                let zeros = self.bytes[..skipped]
                    .iter()
                    .filter(|&&byte| byte == 0)
                    .count();
                let amount = counted(zeros, "zero byte");
                let message = match resume {
                    Resume::Beyond(_) => format!("{amount} or more stand where events should be"),
                    _ if skipped == self.bytes.len() => format!("the log ends in {amount}"),
                    _ => format!("{amount} stand where events should be"),
                };
                return new(Code::ZERO_FILLED, message).marking(
                    self.bytes,
                    start..skipped.min(start + 32),
                    "zeros",
                );
            }
            Cause::Undeclared { tag } => {
                let message = format!("tag {tag} is not declared in the header");
                let finding = new(Code::UNDECLARED_TAG, message).marking(
                    self.bytes,
                    TAG,
                    format!("tag {tag}"),
                );
                return self.with_outcome(finding, *resume);
            }
            Cause::Cut { needed } => {
                let have = self.bytes.len();
                let message = match slot {
                    None if self.bytes == &END[..1] => "the log ends inside its end marker".into(),
                    None => "the log ends inside a tag".into(),
                    Some(_) if has_length && have < LENGTH.end => {
                        format!(
                            "the log ends inside {name}, after {}",
                            counted(have, "byte")
                        )
                    }
                    Some(_) => {
                        format!("the log ends inside {name}, after {have} of its {needed} bytes")
                    }
                };
                let finding = new(Code::TRUNCATED_EVENT, message).marking(
                    self.bytes,
                    have..have,
                    "the input ends here",
                );
                return if slot.is_some() {
                    finding.in_event(name)
                } else {
                    finding
                };
            }
            Cause::Overrun { len, room } => {
                let message = format!(
                    "{name} takes {}, but its block has only {} left",
                    counted(*len, "byte"),
                    grouped(*room as u64)
                );
                let label = format!("{} too many", counted(len - room, "byte"));
                new(Code::EVENT_OVERRUNS_BLOCK, message).marking(self.bytes, extent, label)
            }
            Cause::TooShort { frame, missing } => {
                let field = missing.field;
                let payload = counted(frame.len - frame.payload_start, "byte");
                let source = if has_length {
                    "its length"
                } else {
                    "the header"
                };
                let message = format!(
                    "{name} has no room for `{}` in the {payload} that {source} gives it",
                    field.name
                );
                let label = match (field.wire, self.bytes[..frame.len].get(frame.fields_end)) {
                    (Wire::CStr, _) => "no NUL ends this text".into(),
                    (Wire::Stack, Some(&depth)) => format!(
                        "a depth of {depth} needs {} more bytes",
                        4 * u32::from(depth)
                    ),
                    _ => format!("a {} does not fit here", field.wire.name()),
                };
                new(Code::PAYLOAD_TOO_SHORT, message)
                    .in_field(field.name)
                    .marking(self.bytes, frame.fields_end..frame.len, label)
            }
            Cause::Swallows { len } => {
                let message = format!(
                    "{name} takes {}, but the next record starts after {}",
                    counted(*len, "byte"),
                    grouped(skipped as u64)
                );
                let label = if has_length {
                    "this length is wrong, or bytes are missing"
                } else {
                    "bytes of this event are missing"
                };
                new(Code::WRONG_LENGTH, message).marking(self.bytes, extent, label)
            }
            Cause::OverwrittenBand(frame) => {
                let payload = &self.bytes[frame.payload_start..frame.len];
                let stack = frame
                    .layout
                    .read(payload)
                    .last()
                    .map_or(0..0, |span| span.bytes);
                let (depth, room) = (stack.len() / 4, (payload.len() - stack.start) / 4);
                let at = frame.payload_start + stack.start;
                let message =
                    format!("the length of {name} counts {room} frames, but its depth is {depth}");
                new(Code::WRONG_LENGTH, message).in_field("stack").marking(
                    self.bytes,
                    at..at + 1,
                    format!("depth {depth}"),
                )
            }
            Cause::Wrapped(frame) => {
                let (posted, written) = (
                    frame.len - frame.payload_start,
                    skipped - frame.payload_start,
                );
                let message = format!(
                    "{name} holds {}, but its length says {}",
                    counted(written, "byte"),
                    grouped(posted as u64)
                );
                new(Code::WRAPPED_LENGTH, message).marking(
                    self.bytes,
                    LENGTH,
                    format!("the low 16 bits of {written:#x}"),
                )
            }
            Cause::Implausible => {
                let message =
                    format!("these bytes read as {name}, but do not fit the events around them");
                let label = "neither its length nor its time fits";
                new(Code::IMPLAUSIBLE_EVENT, message).marking(self.bytes, TAG, label)
            }
            Cause::Spliced(splice) => {
                let (host, guest) = (splice.host.layout.kind, splice.first_guest.layout.kind);
                let message = format!(
                    "{} was written into the middle of {}",
                    guest.name(),
                    host.name()
                );
                let finding = new(Code::SPLICED_EVENT, message)
                    .in_event(host.name())
                    .marking(
                        self.bytes,
                        splice.guests.clone(),
                        format!("a whole {}", guest.name()),
                    );
                if [host, guest].contains(&Kind::ProfSampleCostCentre) {
                    return finding;
                }
                return finding
                    .blaming("the program that wrote the log: two threads used one buffer at once")
                    .helping("`evlog repair` restores both events");
            }
            Cause::Flushed => {
                let message = format!(
                    "a block ends inside {name}, and the next block starts with the rest of it"
                );
                new(Code::FLUSH_INSIDE_EVENT, message).marking(
                    self.bytes,
                    skipped..skipped + 2,
                    "the next block's marker",
                )
            }
        };
        self.with_outcome(
            if slot.is_some() {
                finding.in_event(name)
            } else {
                finding
            },
            *resume,
        )
    }

    /// Describes what comes before the first event of a stream that is read by a spare header.
    pub(crate) fn describe_lost_start(&self, header_fault: Finding) -> Finding {
        if self.bytes.starts_with(MAGIC) {
            return header_fault;
        }
        Finding::new(
            Code::MISSING_HEADER,
            self.offset,
            "the input does not start with a whole event",
        )
    }

    /// Describes bytes that follow an end marker.
    pub(crate) fn describe_trailing(&self) -> Finding {
        let new = |code, message| {
            let label = "the log has ended before these";
            Finding::new(code, self.offset, message).marking(self.bytes, TAG, label)
        };
        if self.bytes.iter().take(SAMPLE).all(|&byte| byte == 0) {
            return new(Code::ZERO_FILLED, "zeros follow the end marker");
        }
        let finding = new(
            Code::TRAILING_BYTES,
            "bytes follow the end marker, and are not another log",
        );
        match self.resume_within(0..self.bytes.len().min(SAMPLE)) {
            Some(at) if !self.is_header(at) => finding
                .note("they hold events, so they are probably the rest of an older, longer log")
                .blaming(
                    "the runtime, which does not always truncate the file that it writes over \
                     (GHC issue 16993); or a forked child that wrote to its parent's `-ol` file",
                )
                .helping("delete the old log before a run; `evlog repair` drops these bytes"),
            _ => finding,
        }
    }

    /// Adds how much is skipped.
    fn with_outcome(&self, finding: Finding, resume: Resume) -> Finding {
        let skipped = counted(resume.skipped(), "byte");
        let next = self.offset + resume.skipped() as u64;
        finding.note(match resume {
            Resume::Beyond(_) => format!("no event was found in the next {skipped}"),
            Resume::At(count) if count == self.bytes.len() => format!("skipped {skipped}, to the end of the input"),
            Resume::At(_) => format!("skipped {skipped}, and went on at offset {next}"),
            Resume::Elsewhere(_) => {
                format!("skipped {skipped}, and went on at offset {next} with events whose block marker is lost")
            }
        })
    }
}

/// Describes a block whose marker, the start of `bytes` at `offset`, gives a false size.
pub(crate) fn wrong_block_size(offset: u64, frame: &Frame, bytes: &[u8], truth: &str) -> Finding {
    let size = Marker::read(frame, bytes).size;
    let message = format!(
        "a block's marker gives it {}, but {truth}",
        counted(size, "byte")
    );
    Finding::new(Code::WRONG_BLOCK_SIZE, offset, message)
        .in_event(Kind::BlockMarker.name())
        .in_field("size")
        .marking(
            bytes,
            frame.payload_start..frame.payload_start + 4,
            format!("size {size}, which must count this marker"),
        )
}
