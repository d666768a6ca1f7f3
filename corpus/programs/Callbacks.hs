-- A callback that ends while a later one is in progress. The non-threaded runtime cannot return
-- from it yet, and puts its finished thread back on the run queue.
{-# LANGUAGE ForeignFunctionInterface #-}
import Control.Concurrent
import Control.Monad
import Foreign.Ptr

foreign import ccall "wrapper" wrap :: IO () -> IO (FunPtr (IO ()))
foreign import ccall safe "dynamic" call :: FunPtr (IO ()) -> IO ()

main :: IO ()
main = do
  done <- newEmptyMVar
  forM_ [2, 6] $ \turns -> forkIO $ wrap (replicateM_ turns yield) >>= call >> putMVar done ()
  replicateM_ 2 (takeMVar done)
