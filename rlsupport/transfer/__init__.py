"""Paper B: transfer of Q-values between mazes by sparse coding."""
