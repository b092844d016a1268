package dev.forebay.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.OptionalLong;

/** The CPU time that a process has used since some moment, and its resident memory. */
final class Usage {
    private final String role;
    private final ProcessHandle process;
    private final Duration cpuBefore;

    private Usage(String role, ProcessHandle process, Duration cpuBefore) {
        this.role = role;
        this.process = process;
        this.cpuBefore = cpuBefore;
    }

    static Usage sinceLaunch(String role, ProcessHandle process) {
        return new Usage(role, process, Duration.ZERO);
    }

    static Usage ofClient() {
        return sinceLaunch("client", ProcessHandle.current()).fromNow();
    }

    Usage fromNow() {
        return new Usage(role, process, cpu());
    }

    /** The peak is that of the process's whole life. */
    void addTo(ObjectNode figures) {
        figures.put(role + "_cpu_s", Figures.seconds(cpu().minus(cpuBefore).toNanos()));
        megabytes("VmHWM:").ifPresent(peak -> figures.put(role + "_peak_mb", peak));
    }

    OptionalLong residentMegabytes() {
        return megabytes("VmRSS:");
    }

    /** Since the launch. */
    Duration cpu() {
        return process.info()
                .totalCpuDuration()
                .orElseThrow(() -> new IllegalStateException("The " + role + "'s CPU time cannot be read"));
    }

    /** In millions of bytes. Only Linux tells. */
    private OptionalLong megabytes(String field) {
        try {
            return Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status")).stream()
                    .filter(line -> line.startsWith(field))
                    .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1_000_000)
                    .findFirst();
        } catch (IOException notLinux) {
            return OptionalLong.empty();
        }
    }
}
