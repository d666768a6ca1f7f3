-- Strains the runtime's eventlog writer in the way that its argument names.
--
-- Each line of output is a number of bytes of messages that the logs must hold. Those messages
-- start with '+'. The exit status is 77 if the runtime lacks a function that is needed.
module Main (main) where

import Control.Concurrent
import Control.Exception (evaluate)
import Control.Monad
import Data.List (foldl')
import Debug.Trace (traceEventIO, traceMarkerIO)
import Foreign.StablePtr
import GHC.Conc (labelThread, par)
import System.CPUTime (getCPUTime)
import System.Environment (getArgs, getExecutablePath)
import System.Exit
import System.IO
import System.Mem (performMajorGC, performMinorGC)
import System.Posix.Process
import System.Posix.Signals (raiseSignal, sigKILL)

foreign import ccall safe "flush_log" flushLog :: IO ()
foreign import ccall safe "restart_log" restartLog :: IO ()
foreign import ccall safe "set_tracing" setTracing :: Bool -> IO ()
foreign import ccall unsafe "fail_in_next_gc" failInNextGC :: IO ()
foreign import ccall unsafe "load_wrap" loadWrap :: IO (StablePtr (a -> b))

main :: IO ()
main = do
  hSetBuffering stdout LineBuffering
  [name] <- getArgs
  case name of
    "brief" -> post 10 10
    "fill" -> onEach (post 8000 600)
    "resize" -> forM_ [2, 9, 1, 16, 3, 32, 2] $ \count -> do
      setNumCapabilities count
      onEach (post 20 40 >> churn 2)
      performMajorGC
    "long-messages" -> mapM_ (post 3) [65520 .. 65535]
    "overlong-messages" -> forM_ [65536, 65537, 70000] $ \size -> do
      let text = replicate size '-'
      traceEventIO text >> traceMarkerIO text >> myThreadId >>= (`labelThread` text)
      post 1 10
    "collect" -> replicateM_ 30000 performMajorGC
    "work" -> onEach (churn 20 >> post 5 10) >> replicateM_ 20 performMajorGC
    "profile" -> onEach (forSeconds 0.5 (churn 1)) >> post 1 10
    "chatter" -> chatter
    "chatter-and-die" -> onEach chatter >> flushLog >> raiseSignal sigKILL
    "fork" -> do
      post 10 20
      child <- forkProcess (post 10 30 >> churn 2 >> performMajorGC)
      Just (Exited ExitSuccess) <- getProcessStatus True False child
      post 10 40
    "restart" -> do
      onEach (post 10 20 >> churn 2)
      restartLog
      onEach (post 10 30 >> churn 2)
    "overwrite" -> do
      replicateM_ 500 (traceEventIO (replicate 10000 '-'))
      self <- getExecutablePath
      executeFile self False ["brief", "+RTS", "-l"] Nothing
    "die" -> raiseSignal sigKILL
    "flush-and-die" -> onEach (post 10 10) >> flushLog >> raiseSignal sigKILL
    "fail-in-gc" -> onEach (post 10 10) >> failInNextGC >> performMajorGC
    "load" -> do
      wrap <- deRefStablePtr =<< loadWrap
      kept <- newStablePtr =<< evaluate (wrap ())
      performMajorGC >> freeStablePtr kept
    "switch" -> do
      setTracing True
      forM_ (take 200 (cycle [False, True])) $ \on -> do
        _ <- forkIO (setTracing on)
        onEach (churn 1 >> post 1 10)
    _ -> die ("there is no way to strain called " ++ name)

-- Posts messages that the log must hold.
post :: Int -> Int -> IO ()
post count size = do
  let text = '+' : replicate (size - 1) '.'
  replicateM_ count (traceEventIO text)
  putStr (show (count * size) ++ "\n")

chatter :: IO ()
chatter = replicateM_ 100 (post 2000 20)

-- Runs an action on every capability at once.
onEach :: IO () -> IO ()
onEach action = do
  count <- getNumCapabilities
  done <- newEmptyMVar
  forM_ [0 .. count - 1] $ \cap -> forkOn cap (action >> putMVar done ())
  replicateM_ count (takeMVar done)

-- Allocates, sparks, yields and collects.
churn :: Int -> IO ()
churn rounds = forM_ [1 .. rounds] $ \start -> do
  let numbers = {-# SCC "numbers" #-} [start .. start + 5000]
      total = {-# SCC "total" #-} foldl' (+) 0 numbers
  _ <- evaluate (total `par` length numbers + total)
  yield >> performMinorGC

forSeconds :: Double -> IO () -> IO ()
forSeconds seconds action = do
  end <- (+ round (seconds * 1e12)) <$> getCPUTime
  let loop = action >> getCPUTime >>= \now -> when (now < end) loop
  loop
