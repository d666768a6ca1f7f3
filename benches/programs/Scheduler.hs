-- Pairs of threads that pass a token back and forth: little but scheduler events.
import Control.Concurrent
import Control.Monad
import System.Environment (getArgs)

main :: IO ()
main = do
  [rounds] <- map read <$> getArgs
  finished <- forM [0 .. 7] $ \pair -> do
    ping <- newEmptyMVar
    pong <- newEmptyMVar
    done <- newEmptyMVar
    _ <- forkOn pair (replicateM_ rounds (takeMVar ping >>= putMVar pong))
    _ <- forkOn pair (forM_ [1 .. rounds] (\n -> putMVar ping n >> takeMVar pong) >> putMVar done ())
    return done
  mapM_ takeMVar finished
