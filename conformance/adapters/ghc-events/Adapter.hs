{-# LANGUAGE CPP #-}
{-# LANGUAGE FlexibleInstances #-}
{-# LANGUAGE RecordWildCards #-}
{-# OPTIONS_GHC -Wall #-}

-- | ghc-events 0.17 to 0.21, and its source since, as a decoder and a rewriter for @evlog conform@.
--
-- It reports what the library says, under the library's own meaning, and corrects nothing.
module Main (main) where

import qualified Data.ByteString as B
import qualified Data.ByteString.Builder as Builder
import qualified Data.ByteString.Lazy as BL
import Data.Char (ord)
import Data.Foldable (for_, toList)
import Data.List (intercalate, stripPrefix)
import Data.Maybe (fromMaybe)
import Data.Text (Text, unpack)
import qualified Data.Vector.Unboxed as Vector
import Data.Word
import GHC.RTS.Events
import GHC.RTS.Events.Incremental (readEventLog)
import System.Environment (getArgs)
import System.Exit (ExitCode (..), die, exitWith)
import System.IO (hPutStrLn, stderr, stdout)
import Text.Printf (printf)

main :: IO ()
main = do
  arguments <- getArgs
  case arguments of
    ["decode"] -> withLog $ \eventLog ->
      for_ (events (dat eventLog)) $ \event ->
        Builder.hPutBuilder stdout (Builder.stringUtf8 (line (header eventLog) event ++ "\n"))
    ["rewrite"] -> withLog (BL.putStr . serialiseEventLog)
    _ -> hPutStrLn stderr "usage: adapter (decode | rewrite) < LOG" >> exitWith (ExitFailure 2)

-- | Any error exits with status 1, and so does an exception from the library.
withLog :: (EventLog -> IO ()) -> IO ()
withLog use = do
  (eventLog, failure) <- either die pure . readEventLog =<< BL.getContents
  use eventLog
  for_ failure die

line :: Header -> Event -> String
line (Header types) Event {..} =
  object $ ["event" .= name, "time" .= evTime, "cap" .= evCap, ("fields", object fields)] ++ tag
  where
    (name, fields) = describe hasInfo evSpec
    hasInfo = or [num declared == 2 && size declared >= Just 10 | declared <- types]
    tag = ["tag" .= number | UnknownEvent number <- [evSpec]]

-- | The table's name for the event, and for each field what the library takes it to be.
describe :: Bool -> EventInfo -> (String, [Member])
describe hasInfo info = case info of
  EventBlock {} -> ("BLOCK_MARKER", [])
  UnknownEvent {} -> ("UNKNOWN", [])
  Startup {..} -> ("STARTUP", ["capabilities" .= n_caps])
  Shutdown -> ("SHUTDOWN", [])
  CreateThread {..} -> ("CREATE_THREAD", ["thread" .= thread])
  RunThread {..} -> ("RUN_THREAD", ["thread" .= thread])
  StopThread {..} -> ("STOP_THREAD", "thread" .= thread : stopStatus hasInfo status)
  ThreadRunnable {..} -> ("THREAD_RUNNABLE", ["thread" .= thread])
  MigrateThread {..} -> ("MIGRATE_THREAD", ["thread" .= thread, "new_cap" .= newCap])
  WakeupThread {..} -> ("THREAD_WAKEUP", ["thread" .= thread, "other_cap" .= otherCap])
  ThreadLabel {..} -> ("THREAD_LABEL", ["thread" .= thread, "label" .= threadlabel])
  CreateSparkThread {..} -> ("CREATE_SPARK_THREAD", ["thread" .= sparkThread])
  SparkCounters {..} ->
    ( "SPARK_COUNTERS",
      [ "created" .= sparksCreated, "dud" .= sparksDud, "overflowed" .= sparksOverflowed,
        "converted" .= sparksConverted, "collected" .= sparksGCd, "fizzled" .= sparksFizzled,
        "remaining" .= sparksRemaining ] )
  SparkCreate -> ("SPARK_CREATE", [])
  SparkDud -> ("SPARK_DUD", [])
  SparkOverflow -> ("SPARK_OVERFLOW", [])
  SparkRun -> ("SPARK_RUN", [])
  SparkSteal {..} -> ("SPARK_STEAL", ["victim_cap" .= victimCap])
  SparkFizzle -> ("SPARK_FIZZLE", [])
  SparkGC -> ("SPARK_GC", [])
  TaskCreate {..} -> ("TASK_CREATE", ["task" .= taskId, "cap" .= cap, "kernel_thread" .= tid])
  TaskMigrate {..} -> ("TASK_MIGRATE", ["task" .= taskId, "cap" .= cap, "new_cap" .= new_cap])
  TaskDelete {..} -> ("TASK_DELETE", ["task" .= taskId])
  RequestSeqGC -> ("REQUEST_SEQ_GC", [])
  RequestParGC -> ("REQUEST_PAR_GC", [])
  StartGC -> ("GC_START", [])
  GCWork -> ("GC_WORK", [])
  GCIdle -> ("GC_IDLE", [])
  GCDone -> ("GC_DONE", [])
  EndGC -> ("GC_END", [])
  GlobalSyncGC -> ("GC_GLOBAL_SYNC", [])
  GCStatsGHC {..} ->
    ( "GC_STATS_GHC",
      [ "capset" .= heapCapset, "generation" .= gen, "copied" .= copied, "slop" .= slop,
        "fragmentation" .= frag, "par_threads" .= parNThreads, "par_max_copied" .= parMaxCopied,
        "par_total_copied" .= parTotCopied, "par_balanced_copied" .= parBalancedCopied ] )
  MemReturn {..} ->
    ( "MEM_RETURN",
      [ "capset" .= heapCapset, "current_mblocks" .= current, "needed_mblocks" .= needed,
        "returned_mblocks" .= returned ] )
  HeapAllocated {..} -> ("HEAP_ALLOCATED", ["capset" .= heapCapset, "bytes" .= allocBytes])
  HeapSize {..} -> ("HEAP_SIZE", ["capset" .= heapCapset, "bytes" .= sizeBytes])
  BlocksSize {..} -> ("BLOCKS_SIZE", ["capset" .= heapCapset, "bytes" .= blocksSize])
  HeapLive {..} -> ("HEAP_LIVE", ["capset" .= heapCapset, "bytes" .= liveBytes])
  HeapInfoGHC {..} ->
    ( "HEAP_INFO_GHC",
      [ "capset" .= heapCapset, "generations" .= gens, "max_heap_size" .= maxHeapSize,
        "alloc_area_size" .= allocAreaSize, "mblock_size" .= mblockSize, "block_size" .= blockSize ] )
  CapCreate {..} -> ("CAP_CREATE", ["cap" .= cap])
  CapDelete {..} -> ("CAP_DELETE", ["cap" .= cap])
  CapDisable {..} -> ("CAP_DISABLE", ["cap" .= cap])
  CapEnable {..} -> ("CAP_ENABLE", ["cap" .= cap])
  CapsetCreate {..} ->
    ("CAPSET_CREATE", ["capset" .= capset, "capset_type" .= without "Capset" capsetType])
  CapsetDelete {..} -> ("CAPSET_DELETE", ["capset" .= capset])
  CapsetAssignCap {..} -> ("CAPSET_ASSIGN_CAP", ["capset" .= capset, "cap" .= cap])
  CapsetRemoveCap {..} -> ("CAPSET_REMOVE_CAP", ["capset" .= capset, "cap" .= cap])
  RtsIdentifier {..} -> ("RTS_IDENTIFIER", ["capset" .= capset, "identifier" .= rtsident])
  ProgramArgs {..} -> ("PROGRAM_ARGS", ["capset" .= capset, ("args", array args)])
  ProgramEnv {..} -> ("PROGRAM_ENV", ["capset" .= capset, ("env", array env)])
  OsProcessPid {..} -> ("OSPROCESS_PID", ["capset" .= capset, "pid" .= pid])
  OsProcessParentPid {..} -> ("OSPROCESS_PPID", ["capset" .= capset, "pid" .= ppid])
  WallClockTime {..} ->
    ("WALL_CLOCK_TIME", ["capset" .= capset, "seconds" .= sec, "nanoseconds" .= nsec])
  Message {..} -> ("LOG_MSG", ["message" .= msg])
  UserMessage {..} -> ("USER_MSG", ["message" .= msg])
  UserMarker {..} -> ("USER_MARKER", ["message" .= markername])
  UserBinaryMessage {..} -> ("USER_BINARY_MSG", ["message" .= payload])
  Version {..} -> ("VERSION", ["version" .= version])
  ProgramInvocation {..} -> ("PROGRAM_INVOCATION", ["command_line" .= commandline])
  CreateMachine {..} -> ("CREATE_MACHINE", ["machine" .= machine, "real_time" .= realtime])
  KillMachine {..} -> ("KILL_MACHINE", ["machine" .= machine])
  CreateProcess {..} -> ("CREATE_PROCESS", ["process" .= process])
  KillProcess {..} -> ("KILL_PROCESS", ["process" .= process])
  AssignThreadToProcess {..} ->
    ("ASSIGN_THREAD_TO_PROCESS", ["thread" .= thread, "process" .= process])
  EdenStartReceive -> ("EDEN_START_RECEIVE", [])
  EdenEndReceive -> ("EDEN_END_RECEIVE", [])
  SendMessage {..} ->
    ( "SEND_MESSAGE",
      [ "message_tag" .= mesTag, "sender_process" .= senderProcess, "sender_thread" .= senderThread,
        "receiver_machine" .= receiverMachine, "receiver_process" .= receiverProcess,
        "receiver_port" .= receiverInport ] )
  ReceiveMessage {..} ->
    ( "RECEIVE_MESSAGE",
      [ "message_tag" .= mesTag, "receiver_process" .= receiverProcess,
        "receiver_port" .= receiverInport, "sender_machine" .= senderMachine,
        "sender_process" .= senderProcess, "sender_thread" .= senderThread, "words" .= messageSize ] )
  SendReceiveLocalMessage {..} ->
    ( "SEND_RECEIVE_LOCAL_MESSAGE",
      [ "message_tag" .= mesTag, "sender_process" .= senderProcess, "sender_thread" .= senderThread,
        "receiver_process" .= receiverProcess, "receiver_port" .= receiverInport ] )
  InternString {..} -> ("INTERN_STRING", ["string" .= str, "string_id" .= sId])
  MerStartParConjunction {..} ->
    ("MER_START_PAR_CONJ", ["conjunction" .= dyn_id, "string_id" .= static_id])
  MerEndParConjunction {..} -> ("MER_END_PAR_CONJ", ["conjunction" .= dyn_id])
  MerEndParConjunct {..} -> ("MER_END_PAR_CONJUNCT", ["conjunction" .= dyn_id])
  MerCreateSpark {..} -> ("MER_SPARK_CREATE", ["conjunction" .= dyn_id, "spark" .= spark_id])
  MerFutureCreate {..} -> ("MER_FUT_CREATE", ["future" .= future_id, "string_id" .= name_id])
  MerFutureWaitNosuspend {..} -> ("MER_FUT_WAIT_NOSUSPEND", ["future" .= future_id])
  MerFutureWaitSuspended {..} -> ("MER_FUT_WAIT_SUSPENDED", ["future" .= future_id])
  MerFutureSignal {..} -> ("MER_FUT_SIGNAL", ["future" .= future_id])
  MerLookingForGlobalThread -> ("MER_LOOKING_FOR_GLOBAL_CONTEXT", [])
  MerWorkStealing -> ("MER_WORK_STEALING", [])
  MerLookingForLocalSpark -> ("MER_LOOKING_FOR_LOCAL_SPARK", [])
  MerReleaseThread {..} -> ("MER_RELEASE_CONTEXT", ["thread" .= thread_id])
  MerCapSleeping -> ("MER_ENGINE_SLEEPING", [])
  MerCallingMain -> ("MER_CALLING_MAIN", [])
  PerfName {..} -> ("PERF_NAME", ["counter" .= perfNum, "name" .= name])
  PerfCounter {..} ->
    ("PERF_COUNTER", ["counter" .= perfNum, "kernel_thread" .= tid, "period" .= period])
  PerfTracepoint {..} -> ("PERF_TRACEPOINT", ["counter" .= perfNum, "kernel_thread" .= tid])
  HeapProfBegin {..} ->
    ( "HEAP_PROF_BEGIN",
      [ "profile" .= heapProfId, "period" .= heapProfSamplingPeriod,
        "breakdown" .= without "HeapProfBreakdown" heapProfBreakdown,
        "module_filter" .= heapProfModuleFilter, "closure_filter" .= heapProfClosureDescrFilter,
        "type_filter" .= heapProfTypeDescrFilter, "cost_centre_filter" .= heapProfCostCentreFilter,
        "stack_filter" .= heapProfCostCentreStackFilter, "retainer_filter" .= heapProfRetainerFilter,
        "biography_filter" .= heapProfBiographyFilter ] )
  HeapProfCostCentre {heapProfFlags = HeapProfFlags flags, ..} ->
    ( "HEAP_PROF_COST_CENTRE",
      [ "cost_centre" .= heapProfCostCentreId, "label" .= heapProfLabel, "module" .= heapProfModule,
        "location" .= heapProfSrcLoc, "flags" .= flags ] )
  InfoTableProv {..} ->
    ( "IPE",
      [ "info_table" .= itInfo, "table_name" .= itTableName, "closure_type" .= show itClosureDesc,
        "type_desc" .= itTyDesc, "label" .= itLabel, "module" .= itModule, "location" .= itSrcLoc ] )
  HeapProfSampleBegin {..} -> ("HEAP_PROF_SAMPLE_BEGIN", ["era" .= heapProfSampleEra])
  HeapProfSampleEnd {..} -> ("HEAP_PROF_SAMPLE_END", ["era" .= heapProfSampleEra])
  HeapBioProfSampleBegin {..} ->
    ("HEAP_BIO_PROF_SAMPLE_BEGIN", ["era" .= heapProfSampleEra, "census_time" .= heapProfSampleTime])
  HeapProfSampleCostCentre {..} ->
    ( "HEAP_PROF_SAMPLE_COST_CENTRE",
      ["profile" .= heapProfId, "residency" .= heapProfResidency, "stack" .= heapProfStack] )
  HeapProfSampleString {..} ->
    ( "HEAP_PROF_SAMPLE_STRING",
      ["profile" .= heapProfId, "residency" .= heapProfResidency, "label" .= heapProfLabel] )
  ProfSampleCostCentre {..} ->
    ( "PROF_SAMPLE_COST_CENTRE",
      [ "tick" .= profTicks, "stack" .= profCcsStack,
#if MIN_VERSION_ghc_events(0,20,0)
        "cap" .= profCap ] )
#else
        "capset" .= profCapset ] )
#endif
  ProfBegin {..} -> ("PROF_BEGIN", ["tick_interval" .= profTickInterval])
  ConcMarkBegin -> ("CONC_MARK_BEGIN", [])
  ConcMarkEnd {..} -> ("CONC_MARK_END", ["marked_objects" .= concMarkedObjectCount])
  ConcSyncBegin -> ("CONC_SYNC_BEGIN", [])
  ConcSyncEnd -> ("CONC_SYNC_END", [])
  ConcSweepBegin -> ("CONC_SWEEP_BEGIN", [])
  ConcSweepEnd -> ("CONC_SWEEP_END", [])
  ConcUpdRemSetFlush {..} -> ("CONC_UPD_REM_SET_FLUSH", ["cap" .= cap])
  NonmovingHeapCensus {..} ->
    ( "NONMOVING_HEAP_CENSUS",
      [ "active_segments" .= nonmovingCensusActiveSegs, "filled_segments" .= nonmovingCensusFilledSegs,
        "live_blocks" .= nonmovingCensusLiveBlocks,
#if MIN_VERSION_ghc_events(0,20,0)
        "block_size" .= nonmovingCensusBlkSize ] )
  NonmovingPrunedSegments {..} ->
    ( "NONMOVING_PRUNED_SEGMENTS",
      ["pruned_segments" .= nonmovingPrunedSegments, "free_segments" .= nonmovingFreeSegments] )
#else
        "log_block_size" .= nonmovingCensusBlkSize ] )
#endif
  TickyCounterDef {..} ->
    ( "TICKY_COUNTER_DEF",
      [ "counter" .= tickyCtrDefId, "arity" .= tickyCtrDefArity, "arg_kinds" .= tickyCtrDefKinds,
#if MIN_VERSION_ghc_events(0,19,0)
        "info_table" .= tickyCtrInfoTbl, "json" .= tickyCtrJsonDesc,
#endif
        "name" .= tickyCtrDefName ] )
  TickyCounterSample {..} ->
    ( "TICKY_COUNTER_SAMPLE",
      [ "counter" .= tickyCtrSampleId, "entries" .= tickyCtrSampleEntryCount,
        "allocs" .= tickyCtrSampleAllocs, "allocd" .= tickyCtrSampleAllocd ] )
  TickyBeginSample -> ("TICKY_COUNTER_BEGIN_SAMPLE", [])

-- | The library folds the third field into the status, which holds it only for a black hole and,
-- after 0.21.0.0, for a stack overflow. Otherwise it takes the field to be 0, and writes that.
stopStatus :: Bool -> ThreadStopStatus -> [Member]
stopStatus _ (BlockedOnBlackHoleOwnedBy owner) = ["status" .= "BlockedOnBlackHole", "info" .= owner]
stopStatus hasInfo other = case words (show other) of
  -- StackOverflow gained its size with no new version number, so CPP cannot choose a pattern.
  [name, stackSize] -> "status" .= name : [("info", stackSize) | hasInfo]
  _ -> "status" .= show other : ["info" .= (0 :: Int) | hasInfo]

without :: Show a => String -> a -> String
without prefix value = fromMaybe (show value) (stripPrefix prefix (show value))

-- | A key, and its value as JSON.
type Member = (String, String)

(.=) :: Json a => String -> a -> Member
key .= value = (key, json value)

infix 6 .=

object :: [Member] -> String
object members = "{" ++ intercalate "," [json key ++ ":" ++ value | (key, value) <- members] ++ "}"

array :: (Foldable t, Json a) => t a -> String
array items = "[" ++ intercalate "," (map json (toList items)) ++ "]"

class Json a where
  json :: a -> String

instance Json Int where json = show
instance Json Word8 where json = show
instance Json Word16 where json = show
instance Json Word32 where json = show
instance Json Word64 where json = show
instance Json KernelThreadId where json = json . kernelThreadId
instance Json MessageTag where json tag = json (0x50 + fromEnum tag)
instance Json Text where json = json . unpack
instance Json (Vector.Vector Word32) where json = array . Vector.toList
instance Json a => Json (Maybe a) where json = maybe "null" json

instance Json B.ByteString where
  json bytes = object ["hex" .= (concatMap (printf "%02x") (B.unpack bytes) :: String)]

instance Json String where
  json text = "\"" ++ concatMap escape text ++ "\""
    where
      escape character
        | character < ' ' || character `elem` "\"\\" = printf "\\u%04x" (ord character)
        | otherwise = [character]
