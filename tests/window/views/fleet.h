#pragma once

#include "ui/state/view_state.h"

#include <deque>

namespace relaylens::test {

/// Made-up servers, for the states and sizes that real ones are slow to get into.
class Fleet {
public:
    struct Member {
        replication::Server server;
        replication::ServerStatus status;

        void lag_by(Duration lag);
        void execute(const std::string& gtids) { status.executed = gtid::GtidSet::parse(gtids); }
        std::string uuid() const { return server.uuid->text(); }
    };

    /// Connected and in sync.
    Member& add(const std::string& name, std::initializer_list<const Member*> sources = {});
    Member& add_seen(const std::string& host, const Member& source,
                     replication::Contact contact = replication::Contact::Seen);
    void link(Member& replica, const Member& source);
    replication::Finding& add_finding(const Member& member, const std::string& code,
                                      replication::Severity severity);

    /// A second after the one before.
    std::shared_ptr<const replication::Snapshot> snapshot();
    void poll() { view_state.show(snapshot()); }

    std::deque<Member> members;
    std::deque<replication::Finding> findings;
    state::ViewState view_state;

private:
    WallTime time_ = wall_now();
};

/// Shows a widget at a size, for as long as this exists.
template <typename Widget>
struct Shown : Widget {
    template <typename... Arguments>
    explicit Shown(QSize size, Arguments&&... arguments) : Widget(std::forward<Arguments>(arguments)...) {
        this->resize(size);
        this->show();
    }
};

} // namespace relaylens::test
