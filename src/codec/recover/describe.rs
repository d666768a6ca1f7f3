//! Words for the damage that was found.

use std::ops::Range;

use super::diagnose::Cause;
use super::lookahead::Lookahead;
use super::resume::Resume;
use super::splice::Splice;
use crate::codec::dialect::VARIABLE;
use crate::codec::event::{Kind, Wire};
use crate::codec::frame::{END, HEAD, MAGIC};
use crate::io::words::{counted, grouped};
use crate::report::{Code, Finding};

const TAG: Range<usize> = 0..2;
const LENGTH: Range<usize> = HEAD..HEAD + 2;
/// How much of what follows a log is looked at, to say what it is.
const SAMPLE: usize = 1 << 17;

impl Lookahead<'_> {
    pub(crate) fn describe(&self, cause: &Cause, resume: Resume) -> Finding {
        let skipped = resume.skipped();
        let slot = self.framing.slot_at(self.bytes);
        let event = slot.map(|slot| slot.layout.name);
        let name = event.unwrap_or("an event");
        let has_length = slot.is_some_and(|slot| slot.size == VARIABLE);
        let (size_source, size_bytes) = match has_length {
            true => ("its length", LENGTH),
            false => ("the header", TAG),
        };
        let bytes = |count: usize| counted(count, "byte");
        let mut field = None;

        let (code, message, marked, label) = match *cause {
            Cause::Zeros => return self.describe_zeros(resume),
            Cause::Cut(needed) => return self.describe_cut(event, has_length, needed),
            Cause::Spliced(ref splice) => return self.describe_splice(splice),
            Cause::Undeclared(tag) => {
                let message = format!("tag {tag} is not declared in the header");
                (Code::UNDECLARED_TAG, message, TAG, format!("tag {tag}"))
            }
            Cause::Overrun { len, room } => {
                let label = format!("{} too many", bytes(len - room));
                let (len, room) = (bytes(len), grouped(room as u64));
                let message = format!("{name} takes {len}, but its block has only {room} left");
                (Code::EVENT_OVERRUNS_BLOCK, message, size_bytes, label)
            }
            Cause::TooShort(frame, missing) => {
                field = Some(missing.field.name);
                let message = format!(
                    "{name} has no room for `{}` in the {} that {size_source} gives it",
                    missing.field.name,
                    bytes(frame.len - frame.payload_start)
                );
                let rest = frame.fields_end..frame.len;
                let label = match (missing.field.wire, &self.bytes[rest.clone()]) {
                    (Wire::CStr, _) => "no NUL ends this text".into(),
                    (Wire::Stack, &[depth, ..]) => {
                        let needed = 4 * u32::from(depth);
                        format!("a depth of {depth} needs {needed} more bytes")
                    }
                    (wire, _) => format!("a {} does not fit here", wire.name()),
                };
                (Code::PAYLOAD_TOO_SHORT, message, rest, label)
            }
            Cause::Swallows(len) => {
                let (len, next) = (bytes(len), grouped(skipped as u64));
                let message =
                    format!("{name} takes {len}, but the next record starts after {next}");
                let label = match has_length {
                    true => "this length is wrong, or bytes are missing",
                    false => "bytes of this event are missing",
                };
                (Code::WRONG_LENGTH, message, size_bytes, label.into())
            }
            Cause::OverwrittenBand(frame) => {
                field = Some("stack");
                let payload = &self.bytes[frame.payload_start..frame.len];
                let stack = frame.layout.read(payload).last();
                let stack = stack.map_or(0..0, |span| span.bytes);
                let (depth, room) = (stack.len() / 4, (payload.len() - stack.start) / 4);
                let message =
                    format!("the length of {name} counts {room} frames, but its depth is {depth}");
                let (at, label) = (frame.payload_start + stack.start, format!("depth {depth}"));
                (Code::WRONG_LENGTH, message, at..at + 1, label)
            }
            Cause::Wrapped(frame) => {
                let written = skipped - frame.payload_start;
                let said = grouped((frame.len - frame.payload_start) as u64);
                let message = format!(
                    "{name} holds {}, but its length says {said}",
                    bytes(written)
                );
                let label = format!("the low 16 bits of {written:#x}");
                (Code::WRAPPED_LENGTH, message, LENGTH, label)
            }
            Cause::Implausible => {
                let message =
                    format!("these bytes read as {name}, but do not fit the events around them");
                let label = "neither its length nor its time fits".into();
                (Code::IMPLAUSIBLE_EVENT, message, TAG, label)
            }
            Cause::Flushed => {
                let message = format!(
                    "a block ends inside {name}, and the next block starts with the rest of it"
                );
                let (marker, label) = (skipped..skipped + 2, "the next block's marker".into());
                (Code::FLUSH_INSIDE_EVENT, message, marker, label)
            }
        };
        let mut finding = Finding::new(code, self.offset, message);
        (finding.event, finding.field) = (event, field);
        (finding.marking(self.bytes, marked, label)).note(self.describe_resume(resume))
    }

    fn describe_zeros(&self, resume: Resume) -> Finding {
        let skipped = &self.bytes[..resume.skipped()];
        let start = skipped.iter().position(|&byte| byte == 0).unwrap_or(0);
        let count = skipped.iter().filter(|&&byte| byte == 0).count();
        let zeros = counted(count, "zero byte");
        let message = match resume {
            Resume::Beyond(_) => format!("{zeros} or more stand where events should be"),
            _ if skipped.len() == self.bytes.len() => format!("the log ends in {zeros}"),
            _ => format!("{zeros} stand where events should be"),
        };
        let marked = start..skipped.len().min(start + 32);
        Finding::new(Code::ZERO_FILLED, self.offset, message).marking(self.bytes, marked, "zeros")
    }

    fn describe_cut(
        &self,
        event: Option<&'static str>,
        has_length: bool,
        needed: usize,
    ) -> Finding {
        let have = self.bytes.len();
        // An event's size is known only after these bytes.
        let head = if has_length { LENGTH.end } else { HEAD };
        let place = match event {
            None if self.bytes == &END[..1] => "its end marker".into(),
            None => "a tag".into(),
            Some(name) if have < head => {
                format!("{name}, after {}", counted(have, "byte"))
            }
            Some(name) => format!("{name}, after {have} of its {needed} bytes"),
        };
        let message = format!("the log ends inside {place}");
        let mut finding = Finding::new(Code::TRUNCATED_EVENT, self.offset, message);
        finding.event = event;
        finding.marking(self.bytes, have..have, "the input ends here")
    }

    fn describe_splice(&self, splice: &Splice) -> Finding {
        let (host, guest) = (splice.host.name(), splice.first_guest.name());
        let message = format!("{guest} was written into the middle of {host}");
        let label = format!("a whole {guest}");
        let finding = Finding::new(Code::SPLICED_EVENT, self.offset, message)
            .in_event(host)
            .marking(self.bytes, splice.guests.clone(), label);
        // The code's own words blame the profiling timer.
        if [splice.host, splice.first_guest].contains(&Kind::ProfSampleCostCentre) {
            return finding;
        }
        finding
            .blaming("the program that wrote the log: two threads used one buffer at once")
            .helping("`evlog repair` restores both events")
    }

    fn describe_resume(&self, resume: Resume) -> String {
        let skipped = counted(resume.skipped(), "byte");
        let next = self.offset + resume.skipped() as u64;
        let went_on = format!("skipped {skipped}, and went on at offset {next}");
        match resume {
            Resume::Beyond(_) => format!("no event was found in the next {skipped}"),
            Resume::At(count) if count == self.bytes.len() => {
                format!("skipped {skipped}, to the end of the input")
            }
            Resume::At(_) => went_on,
            Resume::Elsewhere(_) => went_on + " with events whose block marker is lost",
        }
    }

    /// Describes what comes before the first event of a stream that is read by a spare header.
    pub(crate) fn describe_lost_start(&self, header_fault: Finding) -> Finding {
        if self.bytes.starts_with(MAGIC) {
            return header_fault;
        }
        let message = "the input does not start with a whole event";
        Finding::new(Code::MISSING_HEADER, self.offset, message)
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
        let message = "bytes follow the end marker, and are not another log";
        let finding = new(Code::TRAILING_BYTES, message);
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
}
