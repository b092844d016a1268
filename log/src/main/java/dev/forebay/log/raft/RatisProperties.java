package dev.forebay.log.raft;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.RaftServerConfigKeys.LeaderElection;
import org.apache.ratis.server.RaftServerConfigKeys.Log;
import org.apache.ratis.server.RaftServerConfigKeys.Rpc;
import org.apache.ratis.util.SizeInBytes;
import org.apache.ratis.util.TimeDuration;

/** Where Forebay departs from Ratis's defaults, and why. */
final class RatisProperties {
    /** How far behind, in Raft entries, a replica may be and count as caught up. */
    static final int CAUGHT_UP_GAP = 64;

    private static final int MESSAGE_BYTES = 2 << 20;

    private RatisProperties() {}

    static RaftProperties of(RaftLogs.Settings settings) {
        RaftProperties properties = new RaftProperties();
        GrpcConfigKeys.Server.setHost(properties, settings.bindHost());
        GrpcConfigKeys.Server.setPort(properties, settings.self().port());
        setTimes(properties, settings.minElectionTimeout(), settings.maxElectionTimeout());
        setSizes(properties);
        // The commit index would take an entry, and a sync, of its own after each of ours.
        Log.setLogMetadataEnabled(properties, false);
        // With it, a follower may acknowledge entries that it has not appended, if a shorter run with the same start
        // waits.
        Log.setAppendEntriesComposeEnabled(properties, false);
        Log.setPurgeGap(properties, 1);
        RaftServerConfigKeys.setStagingCatchupGap(properties, CAUGHT_UP_GAP);
        return properties;
    }

    private static void setTimes(RaftProperties properties, Duration min, Duration max) {
        Rpc.setTimeoutMin(properties, time(min));
        Rpc.setTimeoutMax(properties, time(max));
        // A start need not wait out long time-outs: thanks to the pre-vote, a replica that asks early disturbs no
        // leader.
        Rpc.setFirstElectionTimeoutMin(properties, time(Duration.ofMillis(400)));
        Rpc.setFirstElectionTimeoutMax(properties, time(Duration.ofMillis(900)));
        // A leader that lost its majority may be the only one that can be elected when the majority is back.
        LeaderElection.setLeaderStepDownWaitTime(properties, time(max.multipliedBy(2)));
        // Ratis would close itself for good after a pause of a minute.
        RaftServerConfigKeys.setCloseThreshold(properties, time(Duration.ofDays(36_500)));
        RaftServerConfigKeys.setStagingTimeout(properties, time(Duration.ofSeconds(10)));
        // Nothing is ever sent again under the same call id.
        RaftServerConfigKeys.RetryCache.setExpiryTime(properties, time(Duration.ofSeconds(1)));
        Log.Appender.setWaitTimeMin(properties, TimeDuration.ZERO);
        Log.Appender.setRetryPolicy(properties, "5ms,5, 300ms," + (Integer.MAX_VALUE - 5));
    }

    /** An idle log holds at most two files in the heap. */
    private static void setSizes(RaftProperties properties) {
        Log.setSegmentSizeMax(properties, SizeInBytes.valueOf(SegmentFile.MAX_BYTES));
        Log.setSegmentCacheNumMax(properties, 1);
        Log.setPreallocatedSize(properties, SizeInBytes.valueOf(256 << 10));
        Log.setQueueByteLimit(properties, SizeInBytes.valueOf(16 << 20));
        Log.setWriteBufferSize(properties, SizeInBytes.valueOf(MESSAGE_BYTES + 8));
        Log.Appender.setBufferByteLimit(properties, SizeInBytes.valueOf(MESSAGE_BYTES));
        Log.Appender.setSnapshotChunkSizeMax(properties, SizeInBytes.valueOf(1 << 20));
        GrpcConfigKeys.setMessageSizeMax(properties, SizeInBytes.valueOf(2 * MESSAGE_BYTES));
        GrpcConfigKeys.setFlowControlWindow(properties, SizeInBytes.valueOf(2 * MESSAGE_BYTES));
    }

    private static TimeDuration time(Duration duration) {
        return TimeDuration.valueOf(duration.toMillis(), TimeUnit.MILLISECONDS);
    }
}
