-- What ghc-events' own command lacks: a bare fold over a log, and a rewrite of it.
import Data.List (foldl')
import GHC.RTS.Events
import System.Environment (getArgs)

main :: IO ()
main = do
  job : path : rest <- getArgs
  eventlog <- readEventLogFromFile path >>= either fail return
  case (job, rest) of
    ("fold", []) -> print (foldl' (\total event -> evSpec event `seq` total + evTime event) 0 (events (dat eventlog)))
    ("rewrite", [output]) -> writeEventLogToFile output eventlog
    _ -> fail "usage: Events fold LOG | Events rewrite LOG OUT"
