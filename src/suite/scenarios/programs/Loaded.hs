-- Code with a cost centre of its own, which Strain.hs loads while it runs. It uses no library, so
-- that the runtime's linker needs nothing else.
{-# LANGUAGE NoImplicitPrelude #-}
{-# OPTIONS_GHC -dno-typeable-binds #-}
module Loaded (wrap) where

data Box a = Box a

wrap :: a -> Box a
wrap value = {-# SCC "loaded" #-} Box value
