//! Reading events in order of time.

use std::io::{self, Read};

use crate::codec::error::Error;
use crate::codec::event::CapNo;
use crate::codec::frame::{Event, Frame, Framing, GLOBAL_CAP, HEAD, Head, Record};
use crate::codec::stream::Reader;
use crate::io::cursor::Cursor;
use crate::io::sort::Sorter;

/// An event is stored as its offset (8 bytes), its block's capability (2), the size of its surplus
/// (2), and then its own bytes, in which the time follows the tag (2).
const TIME_AT: usize = 8 + 2 + 2 + 2;

/// Collects the events of one log, and gives them back in order of time.
pub(super) struct EventSorter {
    sorter: Sorter<TIME_AT>,
    framing: Framing,
}

impl EventSorter {
    pub(super) fn new(framing: Framing) -> EventSorter {
        let sorter = Sorter::new();
        EventSorter { sorter, framing }
    }

    #[inline(always)]
    pub(super) fn push(&mut self, event: &Event<'_>) -> io::Result<()> {
        // A block marker has only 16 bits for its capability.
        let cap = event.block_cap.map_or(GLOBAL_CAP, |cap| cap.0 as u16);
        let mut before = [0; 12];
        before[..8].copy_from_slice(&event.offset.to_be_bytes());
        before[8..10].copy_from_slice(&cap.to_be_bytes());
        before[10..].copy_from_slice(&(event.surplus().len() as u16).to_be_bytes());
        self.sorter.push(event.time().0, [&before, event.bytes])
    }

    /// Hands every event to `visit`, and leaves the sorter empty.
    pub(super) fn drain(
        &mut self,
        mut visit: impl FnMut(Event<'_>) -> io::Result<()>,
    ) -> io::Result<()> {
        let EventSorter { sorter, framing } = self;
        sorter.drain(|item| visit(unpack(item, framing).ok_or(io::ErrorKind::InvalidData)?))
    }
}

/// The event that [`EventSorter::push`] stored. Framing it again would slow `show` by a tenth.
#[inline(always)]
fn unpack<'a>(item: &'a [u8], framing: &Framing) -> Option<Event<'a>> {
    let mut item = Cursor::new(item);
    let (offset, cap, surplus) = (item.u64()?, item.u16()?, item.u16()?);
    let (bytes, len) = (item.rest(), item.rest().len());
    let head = Head::read(bytes)?;
    let slot = framing.slot(head.tag)?;
    let start = slot.payload_start();
    let stated = Cursor::new(bytes.get(HEAD..start)?).u16();
    let frame = Frame {
        fields_end: len - usize::from(surplus),
        overstated: stated.is_some_and(|size| start + usize::from(size) > len),
        ..Frame::whole(head, slot.layout, start, len)
    };
    Some(Event {
        bytes,
        frame,
        offset,
        block_cap: (cap != GLOBAL_CAP).then_some(CapNo(cap.into())),
        dialect: framing.dialect(),
    })
}

impl<R: Read> Reader<R> {
    /// Hands each event to `visit` in order of time, as `evlog show` prints them. Events of the
    /// same time stay in file order, and each log of a stream is sorted by itself.
    ///
    /// The whole log is read first. Beyond 16 MiB, it is sorted in a temporary file.
    ///
    /// ```
    /// # let log = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/ghc-9.6.6/caps.eventlog"));
    /// let mut times = Vec::new();
    /// ghc_evlog::Reader::new(&log[..]).for_each_event_by_time(|event| times.push(event.time()))?;
    /// assert!(times.len() > 100 && times.is_sorted());
    /// # Ok::<(), ghc_evlog::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// A failure to read, or else the first damage, once all events that can be read have been visited.
    /// A [strict](Reader::strict) reader visits only those that lie before it in the file.
    pub fn for_each_event_by_time(
        &mut self,
        mut visit: impl FnMut(Event<'_>),
    ) -> Result<(), Error> {
        let mut first_error = None;
        loop {
            let (mut sorter, offset) = (EventSorter::new(self.framing().clone()), self.offset());
            let failed = |error| Error::io(offset, error);
            let has_ended = loop {
                match self.next_record() {
                    Ok(Some(Record::Event(event))) => sorter.push(&event).map_err(failed)?,
                    Ok(Some(Record::Header(_))) => break false,
                    Ok(Some(_)) => {}
                    Ok(None) => break true,
                    Err(error) if error.code().is_some() => {
                        first_error = first_error.or(Some(error))
                    }
                    Err(error) => {
                        first_error = Some(error);
                        break true;
                    }
                }
            };
            let visit = |event: Event<'_>| {
                visit(event);
                Ok(())
            };
            sorter.drain(visit).map_err(failed)?;
            if has_ended {
                return first_error.map_or(Ok(()), Err);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Reader;
    use crate::codec::frame::{Event, Header};
    use crate::tools::jsonl::encode;
    use crate::tools::jsonl::source::Source;

    #[test]
    fn surplus_bytes_and_wrong_lengths_survive_sorting() {
        let text = r#"
            {"event":"RUN_THREAD","time":1,"cap":3,"fields":{"thread":7}}
            {"event":"HEAP_PROF_SAMPLE_STRING","time":2,"surplus":"abcd","fields":{"profile":0,"residency":1,"label":"x"}}
            {"event":"IPE","time":3,"length_error":1,"fields":{"info_table":1,"table_name":"a","closure_type":"18","type_desc":"b","label":"c","module":"d","location":"e"}}
        "#;
        let (source, header) = (Source::new(text.as_bytes()), Header::of_writer("ghc-9.6.6"));
        let mut log = std::io::Cursor::new(Vec::new());
        encode(source.unwrap(), header.as_ref(), &mut log).unwrap();

        let reader = || Reader::new(&log.get_ref()[..]);
        let describe = |event: Event<'_>| format!("{event:?} {:?}", event.frame);
        let (mut read, mut sorted) = (Vec::new(), Vec::new());
        reader()
            .for_each_event(|it| read.push(describe(it)))
            .unwrap();
        reader()
            .for_each_event_by_time(|it| sorted.push(describe(it)))
            .unwrap();
        assert!(read[2].contains("overstated: true"));
        assert_eq!(sorted, read);
    }
}
