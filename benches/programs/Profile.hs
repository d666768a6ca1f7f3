-- Keeps data alive under many cost-centre stacks, and takes census after census of it.
import Control.Exception (evaluate)
import Control.Monad
import System.Environment (getArgs)
import System.Mem (performMajorGC)

data Tree = Leaf | Node Tree Tree

-- Each path through these is a stack of its own.
a, b, c, d, e, f :: Int -> Tree
a n = if n == 0 then Leaf else Node (b (n - 1)) (c (n - 1))
b n = if n == 0 then Leaf else Node (c (n - 1)) (e (n - 1))
c n = if n == 0 then Leaf else Node (d (n - 1)) (f (n - 1))
d n = if n == 0 then Leaf else Node (e (n - 1)) (b (n - 1))
e n = if n == 0 then Leaf else Node (f (n - 1)) (a (n - 1))
f n = if n == 0 then Leaf else Node (a (n - 1)) (d (n - 1))

size :: Tree -> Int
size Leaf = 1
size (Node left right) = size left + size right

main :: IO ()
main = do
  [censuses] <- map read <$> getArgs
  let tree = a (9 + censuses `div` maxBound)
  _ <- evaluate (size tree)
  replicateM_ censuses performMajorGC
  print (size tree)
