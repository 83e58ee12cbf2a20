"""Many runs: doing them in parallel, putting intervals on them, judging claims by them."""
