void traceWeight_(Capability *cap, StgWord64 gross, StgWord64 net)
{
    if (tracing) postWeight(cap, gross, net);
}
