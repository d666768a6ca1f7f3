-- CAFs and a higher-order call: the shape of GHC ticket 5654, in which optimisation changed the
-- cost-centre stacks.
module Main (main) where

step :: Int -> Int
step n = (n * 31 + offset) `mod` 1000003
  where
    -- This does not depend on `n`, so optimisation may make a CAF of it.
    offset = sum [1 .. 10]

-- A CAF whose value is a function. Calls of `step` through it belong under it.
advance :: Int -> Int
advance = step

repeatedly :: Int -> (Int -> Int) -> Int -> Int
repeatedly 0 _ n = n
repeatedly times f n = repeatedly (times - 1) f $! f n

main :: IO ()
main = print (repeatedly 500000 advance 1)
