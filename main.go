// Elbow is a terminal data explorer: scree plots, KNN tuning and metrics for synthetic data.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"elbow/tui/cli"
)

// version is set by the release build.
var version string

func main() {
	const (
		// A read from a terminal or an unresponsive mount cannot be canceled, so shutdown has a timeout.
		shutdownTimeout  = 2 * time.Second
		signalStatusBase = 128
	)

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, listStopSignals()...)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan int, 1)
	go func() { done <- cli.Run(ctx, version, os.Args[1:], os.Stdin, os.Stdout, os.Stderr) }()

	select {
	case status := <-done:
		cancel()
		os.Exit(status)
	case received := <-signals:
		cancel()
		select {
		case <-done:
		case <-time.After(shutdownTimeout):
		}
		os.Exit(signalStatusBase + int(received.(syscall.Signal)))
	}
}

// listStopSignals omits the signals that the process inherited as ignored, as under nohup.
func listStopSignals() []os.Signal {
	signals := []os.Signal{syscall.SIGTERM}
	for _, candidate := range []os.Signal{os.Interrupt, syscall.SIGHUP} {
		if !signal.Ignored(candidate) {
			signals = append(signals, candidate)
		}
	}
	return signals
}
