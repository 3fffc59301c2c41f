// OpenCode 2 runs plugins in its server, which has no screen. This part runs in the terminal, and shows the notices
// that the other part leaves in a result's metadata. The model gets no metadata.
export default {
  id: "rulecue.screen",
  setup: (context) =>
    context.data.on("session.tool.success", ({ data }) => {
      const notice = data.metadata?.rulecue;
      if (notice) context.ui.toast.show({ message: notice.text, variant: notice.isWarning ? "warning" : "info" });
    }),
};
