//! Reading events in order of time.

use std::io::{self, Read};

use crate::codec::dialect::IpeLength;
use crate::codec::error::Error;
use crate::codec::event::CapNo;
use crate::codec::frame::{Event, Framing, Record};
use crate::codec::stream::Reader;
use crate::io::cursor::Cursor;
use crate::io::sort::Sorter;

/// Stands for no capability. A marker has only 16 bits for one.
const GLOBAL: u32 = u32::MAX;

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
        let (mut sorter, mut first_error) = (Sorter::new(), None);
        loop {
            let (framing, offset) = (self.framing().clone(), self.offset());
            let failed = |error| Error::io(offset, error);
            let has_ended = loop {
                match self.next_record() {
                    Ok(Some(Record::Event(event))) => push(&mut sorter, &event).map_err(failed)?,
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
            let visit = |_, item: &[u8]| {
                visit(event_of(item, &framing).ok_or(io::ErrorKind::InvalidData)?);
                Ok(())
            };
            sorter.drain(visit).map_err(failed)?;
            if has_ended {
                return first_error.map_or(Ok(()), Err);
            }
        }
    }
}

fn push(sorter: &mut Sorter, event: &Event<'_>) -> io::Result<()> {
    let cap = event.block_cap.map_or(GLOBAL, |cap| cap.0).to_be_bytes();
    let (offset, overstated) = (event.offset.to_be_bytes(), [event.frame.overstated.into()]);
    sorter.push(event.time().0, [&offset, &cap, &overstated, event.bytes])
}

fn event_of<'a>(item: &'a [u8], framing: &Framing) -> Option<Event<'a>> {
    let mut item = Cursor::new(item);
    let (offset, cap) = (item.u64()?, item.u32()?);
    let ipe = match item.u8()? {
        0 => IpeLength::Exact,
        _ => IpeLength::OneTooLarge,
    };
    Some(Event {
        bytes: item.rest(),
        frame: framing.frame(item.rest(), ipe).ok()?,
        offset,
        block_cap: (cap != GLOBAL).then_some(CapNo(cap)),
        dialect: framing.dialect(),
    })
}
